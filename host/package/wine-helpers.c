// What try-wine needs on the Windows side.

#include <windows.h>

#ifdef RANDOM_LIBRARY
#include <ntsecapi.h>

// Rust's standard library imports this from bcryptprimitives.dll, which Windows 10 has and Wine 8 lacks.
BOOL ProcessPrng(PBYTE bytes, SIZE_T length) { return RtlGenRandom(bytes, length); }

#else
#include <stdio.h>
#include <stdlib.h>

// Usage: hold FILE SHARE_MODE. Keeps the file open, as an editor does, until its input ends.
int main(int count, char **words) {
  if (count != 3) return 2;
  HANDLE file = CreateFileA(words[1], GENERIC_READ | GENERIC_WRITE, atoi(words[2]), NULL, OPEN_EXISTING, 0, NULL);
  if (file == INVALID_HANDLE_VALUE) return 1;
  puts("held");
  fflush(stdout);
  while (getchar() != EOF) {}
  return 0;
}
#endif
