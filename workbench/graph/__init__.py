"""The class hierarchy, the call graph and the matching of two builds."""
