/*
 * Lua 5.1 as one translation unit, with what Redlet adds to it. Lua's own files come from the crate
 * lua-src, by way of scripts/lua/edits.rs, which puts calls to the macros below into them.
 *
 * A script's work is counted in steps: one for an instruction, and for anything else about as many as
 * the instructions that would take as long. Once the steps or the memory are spent, every instruction
 * throws, so that neither pcall nor a coroutine can carry on.
 */
#define luaall_c
#define LUA_CORE

/* The twin of `Budget` in api.rs. Only one script runs at a time. */
static _Thread_local struct Budget {
  long long steps;
  /* The most that Lua's heap may hold, and the size at which to collect all its garbage at once. */
  unsigned long long memory, collect_at;
  int out_of_memory;
} budget;

struct lua_State;
static void stop(struct lua_State *L);
static void collect_early(struct lua_State *L);
void redlet_afford(struct lua_State *L, unsigned long long bytes);
static void check_writable(struct lua_State *L, const void *table);

/* `spend` is for places that must not throw. The next `charge` does. */
#define spend(count) (budget.steps -= (count))
#define charge(L, count) (__builtin_expect(spend(count) < 0, 0) ? stop(L) : (void)0)

#define MAX_PATTERN_DEPTH 1000

#include "platform.h"

#include "lapi.c"
#include "lcode.c"
#include "ldebug.c"
#include "ldo.c"
#include "lfunc.c"
#include "lgc.c"
#include "llex.c"
#include "lmem.c"
#include "lobject.c"
#include "lopcodes.c"
#include "lparser.c"
#include "lstate.c"
#include "lstring.c"
#include "ltable.c"
#include "ltm.c"
#include "lvm.c"
#include "lzio.c"

#include "lauxlib.c"
#include "lbaselib.c"
#include "lmathlib.c"
#include "lstrlib.c"
#include "ltablib.c"

/* Throws as a memory error, for which Lua calls no handler. A coroutine that is being handed its
   arguments has nowhere to throw to; its first instruction will. */
static __attribute__((noinline)) void stop(lua_State *L) {
  if (L->errorJmp) luaD_throw(L, LUA_ERRMEM);
}

/* Lua 5.1 cannot collect when an allocation fails, so it does so each time half the room is gone,
   until too little is left to be worth it. */
static void collect_early(lua_State *L) {
  luaC_fullgc(L);
  budget.collect_at = G(L)->totalbytes / 2 + budget.memory / 2;
  if (G(L)->totalbytes > budget.memory / 16 * 15) budget.collect_at = budget.memory;
}

static void check_writable(lua_State *L, const void *table) {
  if (((const Table *)table)->readonly) luaG_runerror(L, "Attempt to modify a readonly table");
}

struct Budget *redlet_budget(void) { return &budget; }

void redlet_charge(lua_State *L, unsigned long long steps) { charge(L, steps); }

/* Ends the script unless `bytes` more fit in its memory. */
void redlet_afford(lua_State *L, unsigned long long bytes) {
  if (G(L)->totalbytes + bytes <= budget.memory) return;
  budget.out_of_memory = 1;
  budget.steps = -1;
  stop(L);
}

size_t redlet_heap_size(lua_State *L) { return G(L)->totalbytes; }

void *redlet_host(lua_State *L) { return G(L)->ud; }

void redlet_set_readonly(lua_State *L, int index, _Bool readonly) { hvalue(index2adr(L, index))->readonly = readonly; }

/* Pops a value and a name into the globals, although they are read-only. */
void redlet_set_global(lua_State *L) {
  Table *globals = hvalue(gt(L));
  setobj2t(L, luaH_set(L, globals, L->top - 2), L->top - 1);
  luaC_barriert(L, globals, L->top - 1);
  L->top -= 2;
}

/* False for a table that was only ever a list. */
_Bool redlet_may_have_fields(lua_State *L, int index) { return hvalue(index2adr(L, index))->node != dummynode; }

/* Whether a value is a list that, once its `len` items are set, cannot be told from a new one. */
_Bool redlet_is_reusable(lua_State *L, int index, int len) {
  const TValue *value = index2adr(L, index);
  return ttistable(value) && hvalue(value)->sizearray == len && hvalue(value)->node == dummynode &&
         !hvalue(value)->metatable;
}

/* The source and line of the nearest Lua code to the error that is being handled. */
const char *redlet_error_place(lua_State *L, int *line) {
  lua_Debug frame = {.source = "?", .currentline = -1};
  for (int level = 1; level <= 2 && frame.currentline < 0 && lua_getstack(L, level, &frame); level++)
    lua_getinfo(L, "Sl", &frame);
  *line = frame.currentline;
  return frame.source;
}

void redlet_open_libraries(lua_State *L, unsigned seed) {
  luaopen_base(L);
  luaopen_table(L);
  luaopen_string(L);
  luaopen_math(L);
  lua_pop(L, 5);
  srand(seed);
}
