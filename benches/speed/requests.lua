-- Makes wrk send request lines from one file, each followed by headers from another, in turn.
-- In the second file "|" stands for a line break, and "#" for a number that never repeats.

local heads, tails, whole, sent = {}, {}, {}, 0

function init(args)
  for line in io.lines(args[1]) do
    heads[#heads + 1] = line .. " HTTP/1.1\r\n"
  end
  for line in io.lines(args[2]) do
    local parts = {}
    for part in (line:gsub("|", "\r\n") .. "#"):gmatch("([^#]*)#") do
      parts[#parts + 1] = part
    end
    tails[#tails + 1] = parts
  end
  sent = tonumber(args[3])
  -- Joining strings for each request would make wrk slower than the servers.
  if #tails == 1 and #tails[1] == 1 and #heads <= 200000 then
    for position, head in ipairs(heads) do
      whole[position] = head .. tails[1][1]
    end
  end
end

function request()
  sent = sent + 1
  if #whole > 0 then
    return whole[sent % #whole + 1]
  end
  local head, tail = heads[sent % #heads + 1], tails[sent % #tails + 1]
  if #tail == 1 then
    return head .. tail[1]
  end
  return head .. table.concat(tail, string.format("%012d", sent))
end

function done(summary, latency)
  local errors = summary.errors
  local broken = errors.connect + errors.read + errors.write + errors.timeout
  local figures = { summary.requests, summary.duration, latency:percentile(99), errors.status, broken }
  print("figures " .. table.concat(figures, " "))
end
