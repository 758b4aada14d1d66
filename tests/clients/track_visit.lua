-- Counts the visitor ARGV[1] in KEYS[1], which lives for ARGV[2] seconds from its first visit.
local changed = redis.call('PFADD', KEYS[1], ARGV[1])
if redis.call('TTL', KEYS[1]) < 0 then redis.call('EXPIRE', KEYS[1], ARGV[2]) end
return changed
