/*
 * What Lua needs of a C library. wasm32-unknown-unknown has none, and a whole one would bring its own
 * allocator, stdio and locales to the download. Native builds use this file too, so tests cover it.
 */
#include <limits.h>
#include <stdarg.h>
#include <stddef.h>

#ifdef __wasm__
/* In src/web/unwind.rs. */
#include "luaconf.h"
#undef LUAI_TRY
#undef LUAI_THROW
#define LUAI_TRY(L, jump, call) redlet_try(f, L, ud)
#define LUAI_THROW(L, jump) redlet_throw()
typedef char jmp_buf;
void redlet_try(void (*body)(struct lua_State *, void *), struct lua_State *L, void *data);
_Noreturn void redlet_throw(void);
#else
#include <setjmp.h>
#define LUA_USE_ULONGJMP
#endif

#define exit(status) __builtin_trap()
#define BUFSIZ 1024

/* Rust supplies these, on wasm from its compiler's built-ins. */
double acos(double), asin(double), atan(double), atan2(double, double), cos(double), cosh(double), exp(double);
double fmod(double, double), ldexp(double, int), log(double), log10(double), pow(double, double);
double sin(double), sinh(double), tan(double), tanh(double);
/* These are slow on large arguments. */
#define cos(number) (spend(30), cos(number))
#define sin(number) (spend(30), sin(number))
#define tan(number) (spend(30), tan(number))
#define fmod(left, right) (spend(100), fmod(left, right))
#define abs __builtin_abs
#define ceil __builtin_ceil
#define fabs __builtin_fabs
#define floor __builtin_floor
#define sqrt __builtin_sqrt
#define memcmp __builtin_memcmp
#define memcpy __builtin_memcpy
#define strlen __builtin_strlen
#define HUGE_VAL __builtin_inf()

/* In number.rs. */
int redlet_parse_number(const char *text, double *number);
void redlet_print_number(char *out, const char *form, double number);
void redlet_print_text(char *out, const char *form, const char *text);

static double modf(double number, double *whole) {
  *whole = __builtin_trunc(number);
  return __builtin_copysign(__builtin_isinf(number) ? 0 : number - *whole, number);
}

static double frexp(double number, int *exponent) {
  *exponent = 0;
  if (!__builtin_isfinite(number) || number == 0) return number;
  for (; fabs(number) >= 1; number /= 2) ++*exponent;
  for (; fabs(number) < 0.5; number *= 2) --*exponent;
  spend(abs(*exponent));
  return number;
}

/* POSIX's lrand48, so that a seeded script draws what it would in Redis. */
#define RAND_MAX 0x7fffffff
static _Thread_local unsigned long long random_state;
static void srand(unsigned seed) { random_state = (unsigned long long)seed << 16 | 0x330e; }
static int rand(void) { return (random_state = random_state * 0x5deece66d + 11) >> 17 & RAND_MAX; }

static int isdigit(unsigned c) { return c - '0' < 10; }
static int islower(unsigned c) { return c - 'a' < 26; }
static int isupper(unsigned c) { return c - 'A' < 26; }
static int isalpha(unsigned c) { return islower(c | 32); }
static int isalnum(unsigned c) { return isalpha(c) || isdigit(c); }
static int isxdigit(unsigned c) { return isdigit(c) || (c | 32) - 'a' < 6; }
static int isspace(unsigned c) { return c == ' ' || c - '\t' < 5; }
static int iscntrl(unsigned c) { return c < ' ' || c == 127; }
static int ispunct(unsigned c) { return c - '!' < 94 && !isalnum(c); }
static int tolower(unsigned c) { return isupper(c) ? c + 32 : c; }
static int toupper(unsigned c) { return islower(c) ? c - 32 : c; }

static void *memchr(const char *text, char wanted, size_t len) {
  for (; len > 0; text++, len--)
    if (*text == wanted) return (void *)text;
  return NULL;
}

static char *strchr(const char *text, char wanted) { return memchr(text, wanted, strlen(text) + 1); }

static size_t strcspn(const char *text, const char *stops) {
  size_t len = 0;
  while (!strchr(stops, text[len])) len++;
  spend(len * 4LL);
  return len;
}

static const char *strpbrk(const char *text, const char *stops) {
  text += strcspn(text, stops);
  return *text ? text : NULL;
}

#define strcoll strcmp
static int strcmp(const char *left, const char *right) {
  size_t at = 0;
  while (left[at] && left[at] == right[at]) at++;
  spend(at / 4);
  return (unsigned char)left[at] - (unsigned char)right[at];
}

static void strncpy(char *out, const char *text, size_t len) {
  while (len-- > 0) *out++ = *text ? *text++ : 0;
}

static void strncat(char *out, const char *text, size_t len) {
  for (out += strlen(out); len > 0 && *text; len--) *out++ = *text++;
  *out = 0;
}

static void strcat(char *out, const char *text) { strncat(out, text, -1); }
static void strcpy(char *out, const char *text) { memcpy(out, text, strlen(text) + 1); }

/* As on a 64-bit machine. */
static unsigned long long strtoul(const char *text, char **end, unsigned base) {
  const char *at = text;
  unsigned long long number = 0;
  int negative, overflowed = 0;
  while (isspace(*at)) at++;
  negative = *at == '-';
  at += negative || *at == '+';
  if (base == 16 && at[0] == '0' && tolower(at[1]) == 'x' && isxdigit(at[2])) at += 2;
  for (*end = (char *)text; isalnum(*at); *end = (char *)++at) {
    unsigned digit = isdigit(*at) ? *at - '0' : tolower(*at) - 'a' + 10;
    if (digit >= base) break;
    overflowed |= number > (ULLONG_MAX - digit) / base;
    number = number * base + digit;
  }
  spend(at - text);
  return overflowed ? ULLONG_MAX : negative ? -number : number;
}
