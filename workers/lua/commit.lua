-- Store one slice of work. Only the owner may, and only on top of the slice before it.
local owner, sequence, options = ARGV[1], tonumber(ARGV[2]), cjson.decode(ARGV[3])
local stamp = owner .. ':' .. sequence
local answer = get('cancel') and 'cancel' or 'ok'
if get('stamp') == stamp then return answer end
if get('owner') ~= owner then return 'fenced' end
set('requests', math.max(get('requests'), options.requests))
if get('sequence') + 1 ~= sequence then
    -- Redis has lost slices that this owner builds on.
    unset('owner')
    return 'fenced'
end

-- The remaining arguments come in groups, each after its length.
local position = 4
local function apply(command, key)
    local first, last = position + 1, position + ARGV[position]
    for from = first, last, 2000 do
        redis.call(command, key, unpack(ARGV, from, math.min(from + 1999, last)))
    end
    position = last + 1
    return last >= first
end

if options.new_epoch then redis.call('UNLINK', visits) end
if apply('HSET', record) then set('updated', microseconds) end
apply('RPUSH', lists)
apply('HDEL', pages)
apply('HSET', pages)
apply('HSET', visits)
set('sequence', sequence, 'stamp', stamp, 'lease', now + options.lease)
set_status(options.status)
if options.progressed or options.release then unset('crashes') end
for name, amount in pairs(options.counts) do
    redis.call('HINCRBY', counters, name, amount)
end

if options.release then
    -- The owner has stopped sending, so what it charged ahead and did not send goes back.
    set('requests', options.requests, 'due', math.min(now + options.pause, tonumber(get('deadline') or math.huge)))
    unset('owner')
    redis.call('DEL', parts)
end
if is_stopped[options.status] then
    unset('cancel', 'due')
    for _, key in ipairs(expiring) do
        redis.call('PEXPIREAT', key, now + options.retention)
    end
end
return answer
