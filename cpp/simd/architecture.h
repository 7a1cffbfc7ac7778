// Identifies the target architecture. CMakeLists.txt also reads these macros.
#pragma once

#if defined(__x86_64__) || defined(_M_X64)
#define OCRFAST_X86
#elif defined(__aarch64__) || defined(_M_ARM64)
#define OCRFAST_ARM
#endif
