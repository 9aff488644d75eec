// Every RTTI type descriptor points to type_info's vtable. clang never emits that symbol for a
// class of this name, since it takes it to be the C++ runtime's.
extern const void* const g_TypeInfoVTable[] asm("??_7type_info@@6B@") = {nullptr};
