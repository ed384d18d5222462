-- Every operation of the Redis store, so that each is atomic and takes one round trip.
-- KEYS[1] is a shard's stamp. All keys of the shard share its hash tag, and so its slot on Redis Cluster.
local prefix = string.sub(KEYS[1], 1, -6)
local APPEND, REPLACE = 0, 2
local position = 0

local function argument()
  position = position + 1
  return ARGV[position]
end

local function list(read_item)
  local items = {}
  for index = 1, tonumber(argument()) do items[index] = (read_item or argument)() end
  return items
end

local operation, stamp, older_stamps = argument(), argument(), list()
local cap, idle = tonumber(argument()), tonumber(argument())
local found = redis.call('GET', KEYS[1])
if found ~= stamp then
  local is_ours = not found
  for _, older in ipairs(older_stamps) do is_ours = is_ours or found == older end
  if not is_ours then return found end
  redis.call('SET', KEYS[1], stamp)
end

local clock = redis.call('TIME')
local now = clock[1] + clock[2] / 1e6
-- Format 1 kept its whole index in this hash, with one log for each key.
local format1_index = prefix .. 'links'

local function score(time) return string.format('%.6f', time) end
local function uses(name) return prefix .. 'used:' .. string.sub(name, 1, 1) end
local function expires(name) return string.find(name, '^[csf]') ~= nil end
local function records_of(name) return prefix .. 'log:' .. name end
local function reply_of(name) return prefix .. 'reply:' .. name end
local function keys_of(name) return prefix .. 'links:' .. name end
local function logs_with(key) return prefix .. 'key:' .. key end

local function drop(name)
  for _, key in ipairs(redis.call('SMEMBERS', keys_of(name))) do
    redis.call('ZREM', logs_with(key), name)
    if redis.call('HGET', format1_index, key) == name then redis.call('HDEL', format1_index, key) end
  end
  redis.call('DEL', records_of(name), reply_of(name), keys_of(name))
  return redis.call('ZREM', uses(name), name)
end

local function use(name)
  redis.call('ZADD', uses(name), score(now), name)
  if expires(name) then
    -- Redis itself expires the values, in case no proxy is left to sweep.
    redis.call('PEXPIRE', records_of(name), math.ceil(idle * 1000))
    redis.call('PEXPIRE', reply_of(name), math.ceil(idle * 1000))
  end
end

local function read_position()
  return {log = argument(), seen = tonumber(argument()), tag = argument()}
end

local function page(at)
  local used = redis.call('ZSCORE', uses(at.log), at.log)
  if used and expires(at.log) and now - tonumber(used) > idle then drop(at.log) end
  local last_seen = at.seen > 0 and redis.call('LINDEX', records_of(at.log), at.seen - 1) or ''
  local start = string.sub(last_seen, 1, #at.tag) == at.tag and at.seen or 0
  return {start, redis.call('LRANGE', records_of(at.log), start, -1)}
end

local function read()
  local is_use, pages, holders = argument() == '1', {}, {}
  for index, at in ipairs(list(read_position)) do
    pages[index] = page(at)
    if is_use and expires(at.log) and redis.call('EXISTS', records_of(at.log)) == 1 then use(at.log) end
  end
  for index, key in ipairs(list()) do
    local latest = redis.call('ZRANGE', logs_with(key), -1, -1, 'WITHSCORES')
    local log = latest[1] or redis.call('HGET', format1_index, key)
    if log then table.insert(holders, {index - 1, log, latest[2] or '-1'}) end
  end
  return {pages, holders}
end

local function read_write()
  local write = {at = read_position()}
  write.mode, write.reply = tonumber(argument()), argument()
  write.records, write.keys, write.spare_keys = list(), list(), list()
  return write
end

local function make(write)
  local name = write.at.log
  if write.mode == REPLACE then redis.call('DEL', records_of(name)) end
  for _, record in ipairs(write.records) do redis.call('RPUSH', records_of(name), record) end
  if write.reply ~= '' then redis.call('SET', reply_of(name), write.reply) end
  for _, key in ipairs(write.keys) do
    redis.call('ZADD', logs_with(key), score(now), name)
    redis.call('SADD', keys_of(name), key)
  end
  for _, key in ipairs(write.spare_keys) do
    redis.call('ZADD', logs_with(key), 'NX', 0, name)
    redis.call('SADD', keys_of(name), key)
  end
  use(name)
  for _, oldest in ipairs(redis.call('ZRANGE', uses(name), 0, -cap - 1)) do drop(oldest) end
end

-- Returns the pages as they were before the writes.
local function write_all()
  local writes, pages, is_allowed = list(read_write), {}, true
  for index, write in ipairs(writes) do
    pages[index] = page(write.at)
    is_allowed = is_allowed and pages[index][1] == write.at.seen and (write.mode == APPEND or #pages[index][2] == 0)
  end
  for _, write in ipairs(is_allowed and writes or {}) do make(write) end
  return {is_allowed and 1 or 0, pages}
end

-- The conversations that were here when a cluster's shards were first used. The set never changes afterwards.
local function kept_at_home()
  local kept = prefix .. 'kept'
  if redis.call('SADD', kept, '') == 1 then
    for _, name in ipairs(redis.call('ZRANGE', uses('c'), 0, -1)) do redis.call('SADD', kept, name) end
  end
  return redis.call('SMEMBERS', kept)
end

local function all_logs()
  local names = {}
  for _, kind in ipairs({'c', 's', 'f', 'w', 'l'}) do
    for _, name in ipairs(redis.call('ZRANGE', uses(kind), 0, -1)) do table.insert(names, name) end
  end
  return names
end

local function recode()
  local name, reply, records = argument(), argument(), list()
  if reply ~= '' then redis.call('SET', reply_of(name), reply, 'XX', 'KEEPTTL') end
  if redis.call('LLEN', records_of(name)) == #records then
    for index, record in ipairs(records) do redis.call('LSET', records_of(name), index - 1, record) end
  end
  return {}
end

if operation == 'read' then
  return read()
elseif operation == 'write' then
  return write_all()
elseif operation == 'reply' then
  return {redis.call('GET', reply_of(argument()))}
elseif operation == 'conversations' then
  return redis.call('ZREVRANGEBYSCORE', uses('c'), '+inf', score(now - idle), 'WITHSCORES', 'LIMIT', 0, argument())
elseif operation == 'delete' then
  return {drop(argument())}
elseif operation == 'probe' then
  redis.call('SET', prefix .. 'probe', '', 'PX', 1000)
  return {}
elseif operation == 'kept' then
  return kept_at_home()
elseif operation == 'logs' then
  return all_logs()
elseif operation == 'recode' then
  return recode()
end
for _, kind in ipairs({'c', 's', 'f'}) do
  for _, name in ipairs(redis.call('ZRANGEBYSCORE', uses(kind), '-inf', score(now - idle), 'LIMIT', 0, 1000)) do drop(name) end
end
return {}
