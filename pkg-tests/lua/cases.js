/** Scripts that every runtime must run alike. This module is loaded in pages and in a Worker too. */

const TOO_LONG = /^ERR the script did more work than 'script-max-steps' allows$/;
const TOO_LARGE = /^OOM the script needs more memory than 'script-max-memory'/;

/** Makes `big`, a string of a million bytes. */
const BIG = 'local big = ("a"):rep(1e3):rep(1e3)';

/** Each script, and what its reply or its error must match. */
export const CASES = [
  ['return {tostring(10/2), bit.band(6, 3), cjson.encode({})}', /^5,2,{}$/],
  ['return string.format("%d %x %.2f %s", 1700000000000, -1, math.pi, 10^15)', /^1700000000000 f{16} 3\.14 1e\+15$/],
  [
    'return cjson.encode(cmsgpack.unpack(cmsgpack.pack(cjson.decode("[1.5,{\\"a\\":2e12}]"))))',
    /^\[1.5,{"a":20{12}}]$/,
  ],
  ['return {struct.unpack(">Il", struct.pack(">Il", 2^32 - 1, -2^40))}', /^4294967295,-1099511627776,13$/],
  ['redis.call("set", "k", "v") return {pcall(redis.call, "incr", "k")}', /^,ERR value is not an integer/],
  ['return coroutine.wrap(function() coroutine.yield(select(2, pcall(error, "caught"))) end)()', /^caught$/],
  ['return missing', /nonexistent global variable 'missing' script: \w{40}, on @user_script:1\.$/],
  ['return bit.band({})', /bad argument #1 to 'band'/],

  // Endless loops.
  ['while true do end', TOO_LONG],
  ['local function f() return f() end f()', TOO_LONG],
  ['while true do pcall(function() while true do end end) end', TOO_LONG],
  ['while true do pcall(error) end', TOO_LONG],
  ['local function f() while true do end end while true do xpcall(f, f) end', TOO_LONG],
  ['return pcall(function() repeat until false end)', TOO_LONG],
  ['while true do coroutine.resume(coroutine.create(function() while true do end end)) end', TOO_LONG],
  ['local f = coroutine.wrap(function() while true do coroutine.yield() end end) while true do f() end', TOO_LONG],
  ['while true do redis.pcall("incr", "n") end', TOO_LONG],
  ['table.sort({1, 2}, function() while true do end end)', TOO_LONG],
  ['return load(function() return " " end)', TOO_LONG],

  // Loops that would hide inside one instruction.
  ['table.insert({}, -2^31 + 1, 1)', TOO_LONG],
  [`${BIG} while true do local _ = big .. "b" end`, TOO_LONG],
  [`${BIG} local other = big .. "b" while big < other do end`, TOO_LONG],
  [`${BIG} while true do tonumber(big) end`, TOO_LONG],
  [`${BIG} while true do redis.sha1hex(big) end`, TOO_LONG],
  [`${BIG} while true do redis.call("exists", big) end`, TOO_LONG],
  ['local t = {} for i = 1, 1e5 do t[i] = 1 end for i = 1, 1e5 do t[i] = nil end while true do next(t) end', TOO_LONG],
  ['local t = {} for i = 1, 2e4 do t[i] = {} end while true do collectgarbage() end', TOO_LONG],
  ['return loadstring("return a" .. (" or a"):rep(3e4))', TOO_LONG],
  ['local json = cjson.new() json.encode_sparse_array(false, 0) return json.encode({[2^31 - 1] = 1})', /script-max/],

  // Patterns.
  ['return ("a"):rep(40):find(("a*"):rep(40) .. "b")', TOO_LONG],
  ['return ("a"):rep(40):match(("a?"):rep(40) .. ("a"):rep(40) .. "b")', TOO_LONG],
  [`${BIG} return big:find(".-b")`, TOO_LONG],
  [`${BIG} return big:gsub("%bab", "")`, TOO_LONG],
  [`${BIG} return big:find(big:sub(5e5) .. "b", 1, true)`, TOO_LONG],
  [`${BIG} return ("b"):rep(1e5):find("[" .. big .. "]")`, TOO_LONG],
  ['return ("a"):rep(1e5):find(("a?"):rep(1e5))', /pattern too complex/],

  // Depth.
  ['local function f() return f() + 1 end f()', /stack overflow/],
  ['local function f() ("a"):gsub(".", f) end f()', /C stack overflow/],
  ['local function f() table.sort({1, 2}, f) end f()', /C stack overflow/],
  ['local function f() coroutine.wrap(f)() end f()', /C stack overflow/],
  ['local function f() return assert(pcall(f)) end f()', /C stack overflow/],
  ['return setmetatable({}, {__index = function(t, k) return t[k] end}).a', /C stack overflow/],
  ['local function f() return f() + 1 end return select(2, xpcall(f, f))', /error in error handling/],
  ['return select(2, loadstring(("("):rep(1e5)))', /too many syntax levels/],
  ['return cjson.decode(("["):rep(1e5))', /too many nested data structures \(1001\)/],
  ['local json = cjson.new() json.decode_max_depth(1e9) return json.decode(("["):rep(1e5))', /nested data/],
  ['local json, t = cjson.new(), {} t.t = t json.encode_max_depth(1e9) return json.encode(t)', /excessive nesting/],
  ['return cmsgpack.unpack(("\\145"):rep(1e5))', /too many nested data structures/],
  ['local t = {} t[1] = t return t', /reached lua stack limit/],
  ['local t = {} t.map = {t} return t', /reached lua stack limit/],
  ['local t for i = 1, 5e4 do t = {t} end collectgarbage() return "collected"', /^collected$/],
  [
    'local function f(n) if n == 0 then return cjson.decode(("{\\"a\\":"):rep(1e4)) end ("a"):gsub(".", function() f(n - 1) end) end f(95)',
    /nested data/,
  ],

  // Memory.
  ['return ("a"):rep(2^31 - 1)', TOO_LARGE],
  ['local s = "a" while true do s = s .. s end', TOO_LARGE],
  ['local t = {} for i = 1, 1e9 do t[i] = i end', TOO_LARGE],
  ['local t = {} while true do pcall(function() t = {t, t, t, t, t, t, t, t} end) end', TOO_LARGE],
  ['coroutine.resume(coroutine.create(function() return ("ab"):rep(2^30) end)) return "went on"', TOO_LARGE],
  [`${BIG} local t = {} for i = 1, 1e4 do t[i] = big end return table.concat(t)`, /script-max/],
  [`${BIG} local t = {big} for i = 1, 15 do t = {t, t} end return cmsgpack.pack(t)`, TOO_LARGE],
  ['local t = {} for i = 1, 60 do t = {t, t} end return cjson.encode(t)', /script-max/],
  ['local t = {} for i = 1, 60 do t = {t, t} end return t', /^OOM|script-max/],
  [`${BIG} for i = 1, 1e9 do redis.call("set", i, big) end`, /^OOM command not allowed/],
  [`${BIG} for i = 1, 12 do local garbage = big .. i end return "garbage is free"`, /^garbage is free$/],
];

/** Runs every case, with small budgets, and gives each reply or error with the reply to the script after it. */
export async function runCases(open) {
  const db = await open({ maxmemory: '8mb' });
  await db.config('SET', 'script-max-steps', 20_000_000, 'script-max-memory', '8mb');
  const outcomes = [];
  for (const [script] of CASES) {
    const outcome = await db.eval(script, 0).then(
      (reply) => [reply].flat(Infinity).join(),
      (error) => error.message,
    );
    await db.flushall();
    outcomes.push([outcome, await db.eval('return redis.call("incr", "next")', 0)]);
  }
  await db.close();
  return outcomes;
}
