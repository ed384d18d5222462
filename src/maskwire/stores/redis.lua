-- Every operation of the Redis store, so that each is atomic and takes one round trip.
-- KEYS[1] is the stamp. All keys share its hash tag, and so its slot on Redis Cluster.
local prefix = string.sub(KEYS[1], 1, -6)
local position = 0

local function argument()
  position = position + 1
  return ARGV[position]
end

local function list()
  local items = {}
  for index = 1, tonumber(argument()) do items[index] = argument() end
  return items
end

local operation, stamp, cap, idle = argument(), argument(), tonumber(argument()), tonumber(argument())
local found = redis.call('GET', KEYS[1])
if not found then redis.call('SET', KEYS[1], stamp) elseif found ~= stamp then return found end

local clock = redis.call('TIME')
local now = clock[1] + clock[2] / 1e6
local links = prefix .. 'links'

local function score(time) return string.format('%.6f', time) end
local function uses(name) return prefix .. 'used:' .. string.sub(name, 1, 1) end

local function drop(name)
  for _, link in ipairs(redis.call('SMEMBERS', prefix .. 'links:' .. name)) do
    if redis.call('HGET', links, link) == name then redis.call('HDEL', links, link) end
  end
  redis.call('DEL', prefix .. 'log:' .. name, prefix .. 'reply:' .. name, prefix .. 'links:' .. name)
  return redis.call('ZREM', uses(name), name)
end

local function take()
  local name, start, tag = argument(), tonumber(argument()), argument()
  local replace, touch, reply = argument() == '1', argument() == '1', argument()
  local records, new_links, follow = list(), list(), list()
  for _, link in ipairs(follow) do
    local linked = redis.call('HGET', links, link)
    if linked then
      if linked ~= name then name, start = linked, 0 end
      break
    end
  end
  local log, mortal = prefix .. 'log:' .. name, string.sub(name, 1, 1) ~= 'w'
  local used = redis.call('ZSCORE', uses(name), name)
  if used and mortal and now - tonumber(used) > idle then
    drop(name)
    used = false
  end
  if start > 0 and string.sub(redis.call('LINDEX', log, start - 1) or '', 1, #tag) ~= tag then
    return {name, 0, redis.call('LRANGE', log, 0, -1)}
  end
  if replace then
    if not used or redis.call('LLEN', log) ~= start then return {name, start, redis.call('LRANGE', log, start, -1)} end
    redis.call('DEL', log)
    start = 0
  end
  if not used and #records == 0 then return {name, 0, {}} end
  for _, record in ipairs(records) do redis.call('RPUSH', log, record) end
  if reply ~= '' then redis.call('SET', prefix .. 'reply:' .. name, reply) end
  for _, link in ipairs(new_links) do
    redis.call('HSET', links, link, name)
    redis.call('SADD', prefix .. 'links:' .. name, link)
  end
  if not used or (touch and mortal) then redis.call('ZADD', uses(name), score(now), name) end
  if mortal and (touch or #records > 0) then
    -- Redis itself expires the values, in case no proxy is left to sweep.
    redis.call('PEXPIRE', log, math.ceil(idle * 1000))
    redis.call('PEXPIRE', prefix .. 'reply:' .. name, math.ceil(idle * 1000))
  end
  if not used then
    for _, oldest in ipairs(redis.call('ZRANGE', uses(name), 0, -cap - 1)) do drop(oldest) end
  end
  return {name, start, redis.call('LRANGE', log, start, -1)}
end

if operation == 'exchange' then
  local pages = {}
  while position < #ARGV do pages[#pages + 1] = take() end
  return pages
elseif operation == 'reply' then
  return {redis.call('GET', prefix .. 'reply:' .. argument())}
elseif operation == 'conversations' then
  return redis.call('ZREVRANGEBYSCORE', uses('c'), '+inf', score(now - idle), 'WITHSCORES', 'LIMIT', 0, argument())
elseif operation == 'delete' then
  return {drop(argument())}
end
for _, kind in ipairs({'c', 's'}) do
  for _, name in ipairs(redis.call('ZRANGEBYSCORE', uses(kind), '-inf', score(now - idle), 'LIMIT', 0, 1000)) do drop(name) end
end
return {}
