//! What Redlet changes in Lua 5.1.5. The macros and functions that the edits call are in
//! src/script/c/lua.c. An edit whose text is not found fails the build.

use Edit::{After, Before, Cut, Replace};

/// Each but `Cut` applies wherever its first text stands.
pub enum Edit {
    Before(&'static str, &'static str),
    After(&'static str, &'static str),
    Replace(&'static str, &'static str),
    /// Removes all from the first text up to the second.
    Cut(&'static str, &'static str),
}

impl Edit {
    pub fn apply(&self, source: &str) -> String {
        let (Before(old, _) | After(old, _) | Replace(old, _) | Cut(old, _)) = self;
        let (head, tail) = source.split_once(old).unwrap_or_else(|| panic!("not found: {old}"));
        match self {
            Before(_, new) => source.replace(old, &format!("{new} {old}")),
            After(_, new) => source.replace(old, &format!("{old} {new}")),
            Replace(_, new) => source.replace(old, new),
            Cut(_, end) => [head, &tail[tail.find(end).expect(end)..]].concat(),
        }
    }
}

type Files = &'static [(&'static str, &'static [Edit])];

pub const EDITS: [Files; 6] = [SANDBOX, READONLY, MEMORY, WORK, NUMBERS, FAULTS];

/// No files, bytecode, hooks, finalizers or changes of environment.
const SANDBOX: Files = &[
    ("lapi.c", &[Cut("LUA_API int lua_dump", "LUA_API int  lua_status")]),
    (
        "ldo.c",
        &[
            Replace("((c == LUA_SIGNATURE[0]) ? luaU_undump : luaY_parser)", "luaY_parser"),
            Replace("L->hookmask &", "0 &"),
        ],
    ),
    (
        "lauxlib.c",
        &[
            Cut("LUALIB_API const char *luaL_gsub", "LUALIB_API const char *luaL_findtable"),
            Cut("typedef struct LoadF", "typedef struct LoadS"),
            Replace("static void *l_alloc", "#if 0\n"),
            After("&panic);\n  return L;\n}", "\n#endif"),
        ],
    ),
    (
        "lbaselib.c",
        &[
            Cut("static int luaB_print", "static int luaB_tonumber"),
            Cut("static int luaB_loadfile", "/*\n** Reader"),
            Cut("static int luaB_dofile", "static int luaB_assert"),
            Cut("{\"dofile\"", "{\"error\""),
            Cut("{\"getfenv\"", "{\"getmetatable\""),
            Cut("{\"loadfile\"", "{\"load\""),
            Cut("{\"pcall\"", "{\"rawequal\""),
            Cut("{\"setfenv\"", "{\"setmetatable\""),
            Cut("/* `newproxy' needs", "}"),
        ],
    ),
    ("lstrlib.c", &[Cut("static int writer", "/*\n** {="), Cut("{\"dump\"", "{\"find\"")]),
];

const READONLY: Files = &[
    ("lobject.h", &[Before("lu_byte lsizenode;", "lu_byte readonly;")]),
    ("ltable.c", &[After("t->flags = cast_byte(~0);", "t->readonly = 0;")]),
    ("lvm.c", &[Before("TValue *oldval = luaH_set(", "check_writable(L, h);")]),
    (
        "lapi.c",
        &[
            Before("setobj2t(L, luaH_set(L, hvalue(t)", "check_writable(L, hvalue(t));"),
            Before("setobj2t(L, luaH_setnum(L, hvalue(o)", "check_writable(L, hvalue(o));"),
            Before("hvalue(obj)->metatable = mt;", "check_writable(L, hvalue(obj));"),
        ],
    ),
];

const MEMORY: Files = &[
    (
        "lmem.c",
        &[Before(
            "block = (*g->frealloc)",
            "if (nsize > osize) redlet_afford(L, nsize - osize), spend(16 + nsize / 32);",
        )],
    ),
    (
        "lgc.h",
        &[Before(
            "if (G(L)->totalbytes >= G(L)->GCthreshold)",
            "if (G(L)->totalbytes > budget.collect_at) collect_early(L); else",
        )],
    ),
    (
        "lstrlib.c",
        &[After(
            "int n = luaL_checkint(L, 2);",
            "if (l == 0) n = 0; if (n > 0) redlet_afford(L, (unsigned long long)l * n);",
        )],
    ),
];

/// Every loop whose length a script can choose pays for it.
const WORK: Files = &[
    (
        "lvm.c",
        &[
            Cut("if ((L->hookmask & (LUA_MASKLINE", "/* warning!!"),
            Before("/* warning!!", "charge(L, 1);"),
            After("int n = cast_int(ci->base - ci->func) - cl->p->numparams - 1;", "spend(n);"),
            After("size_t len = strlen(l);", "spend(1);"),
            Replace("loop < MAXTAGLOOP; loop++", "loop < MAXTAGLOOP; loop++, spend(2)"),
        ],
    ),
    (
        "ldo.c",
        &[
            After("ptrdiff_t funcr;", "charge(L, 6);"),
            Before("L->errorJmp->status = errcode;", "spend(1500);"),
        ],
    ),
    (
        "lapi.c",
        &[
            Before("setobj2s(L, L->top, luaH_getnum(", "charge(L, 2);"),
            Before("more = luaH_next(", "charge(L, 4);"),
            After("else if (size > 0) {", "spend(size);"),
        ],
    ),
    (
        "ltable.c",
        &[
            Replace("n = gnext(n);", "spend(1), n = gnext(n);"),
            Replace("othern = gnext(othern);", "spend(1), othern = gnext(othern);"),
            Replace(
                "i < t->sizearray; i++) {  /* try",
                "i < t->sizearray; i++, spend(1)) {  /* try",
            ),
            Replace(
                "i < sizenode(t); i++) {  /* then",
                "i < sizenode(t); i++, spend(1)) {  /* then",
            ),
            After("int totaluse;", "spend(40 + t->sizearray + sizenode(t) * 4LL);"),
        ],
    ),
    (
        "lstring.c",
        &[
            // Lua samples a long string, so those that differ only in the middle all collide.
            Replace("size_t step = (l>>5)+1;", "size_t step = 1; spend(4 + l / 2);"),
            After("TString *ts = rawgco2ts(o);", "spend(2); if (ts->tsv.hash != h) continue;"),
        ],
    ),
    ("lgc.c", &[After("static void markroot (lua_State *L) {", "spend(G(L)->totalbytes / 8);")]),
    ("llex.c", &[Before("ls->lastline = ls->linenumber;", "charge(ls->L, 30);")]),
    ("lzio.c", &[Before("z->n = size - 1;", "charge(L, size);")]),
    ("lcode.c", &[After("static int getjump (FuncState *fs, int pc) {", "charge(fs->L, 1);")]),
    (
        "ldebug.c",
        &[
            Before("for (ci = L->ci; level > 0", "spend(L->ci - L->base_ci);"),
            Before("last = pt->sizecode-1;", "spend(lastpc * 4LL);"),
        ],
    ),
    ("lauxlib.c", &[Before("while (l--)", "charge(B->L, 1 + l / 2);")]),
    (
        "lstrlib.c",
        &[
            // The matcher recurses, so its depth is bounded too.
            After("int level;  /* total", "*/ int depth; /*"),
            Replace("ms.L = L;", "ms.L = L; ms.depth = 0;"),
            Replace(
                "static const char *match (MatchState *ms, const char *s, const char *p) {",
                "static const char *match_here (MatchState *ms, const char *s, const char *p);
                 static const char *match (MatchState *ms, const char *s, const char *p) {
                   if (++ms->depth > MAX_PATTERN_DEPTH) luaL_error(ms->L, \"pattern too complex\");
                   s = match_here(ms, s, p);
                   ms->depth--;
                   return s;
                 }
                 static const char *match_here (MatchState *ms, const char *s, const char *p) {",
            ),
            After("init: /* using goto's to optimize tail recursion */", "charge(ms->L, 3);"),
            After("do {  /* look for a `]' */", "spend(1);"),
            Replace(
                "singlematch(uchar(*(s+i)), p, ep)",
                "(charge(ms->L, ep - p), singlematch(uchar(*(s+i)), p, ep))",
            ),
            Before("const char *res = match(ms, s, ep+1);", "spend(ep - p);"),
            After("while (++s < ms->src_end) {", "spend(1);"),
            After("len = ms->capture[l].len;", "if (len <= ms->src_end - s) spend(len / 4);"),
            Replace("lmemfind (const char *s1,", "lmemfind (lua_State *L, const char *s1,"),
            Replace("lmemfind(s+init,", "lmemfind(L, s+init,"),
            After(
                "init++;   /* 1st char is already checked */",
                "charge(L, 1 + (init - s1 + l2) / 4);",
            ),
            Before("return NULL;  /* not found */", "spend(l1 / 4);"),
            After("const char *news = lua_tolstring(ms->L, 3, &l);", "charge(ms->L, l);"),
            Before("strfrmt = scanformat(", "charge(L, 60);"),
        ],
    ),
    ("lobject.c", &[After("(const char *s, lua_Number *result) {", "spend(8 + strlen(s));")]),
];

/// The engine reads and prints numbers, as a 64-bit C library would in the C locale.
const NUMBERS: Files = &[
    (
        "luaconf.h",
        &[
            Replace(
                "sprintf((s), LUA_NUMBER_FMT, (n))",
                "(spend((n) == floor(n) && fabs(n) < 1e14 ? 10 : 200), redlet_print_number(s, LUA_NUMBER_FMT, n))",
            ),
            Replace("(pow(a,b))", "(spend(10), pow(a,b))"),
        ],
    ),
    (
        "lobject.c",
        &[
            Cut("char *endptr;", "return 1;\n}"),
            Replace(
                "return 1;\n}\n\n\n\nstatic void pushstr",
                "return redlet_parse_number(s, result);\n}\nstatic void pushstr",
            ),
            Replace(
                "sprintf(buff, \"%p\", va_arg(argp, void *))",
                "redlet_print_number(buff, \"%#x\", (size_t)va_arg(argp, void *))",
            ),
        ],
    ),
    (
        "llex.c",
        &[
            Cut("static void buffreplace", "/* LUA_NUMBER */"),
            Cut("buffreplace(ls, '.', ls->decpoint);", "if (!luaO_str2d"),
            Replace(
                "trydecpoint(ls, seminfo);",
                "luaX_lexerror(ls, \"malformed number\", TK_NUMBER);",
            ),
        ],
    ),
    ("lbaselib.c", &[Replace("unsigned long n;", "unsigned long long n;")]),
    (
        "lstrlib.c",
        &[
            Cut("sprintf(buff, form, (int)", "case 'd':"),
            Cut("addintlen(form);", "case 'o':"),
            Cut("addintlen(form);", "case 'e':"),
            Replace(
                "case 'c': {\n          case 'd':  case 'i': {",
                "case 'c': case 'd': case 'i':",
            ),
            Replace("case 'X': {", "case 'X':"),
            Replace("sprintf(buff, form, (double)", "redlet_print_number(buff, form, "),
            Replace("sprintf(buff, form, s)", "redlet_print_text(buff, form, s)"),
        ],
    ),
];

/// Faults in Lua 5.1.5 that let a script corrupt memory.
const FAULTS: Files = &[
    // The reader that `load` is given could have the chunk's name collected (CVE-2025-49844).
    (
        "lparser.c",
        &[
            Replace(
                "luaX_setinput(L, &lexstate, z, luaS_new(L, name));",
                "TString *source = luaS_new(L, name);
                 setsvalue2s(L, L->top, source);
                 incr_top(L);
                 luaX_setinput(L, &lexstate, z, source);",
            ),
            Before("return funcstate.f;", "L->top--;"),
        ],
    ),
];
