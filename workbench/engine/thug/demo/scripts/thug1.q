// What only the THUG1 demo has.

ACCENT_RGBA = [20 95 118 128]
GREETING = "Running as THUG1"

// THUG2 has a native of this name; in THUG1 it is a script.
script SetException
    SetEventHandler <...> Exception
endscript
