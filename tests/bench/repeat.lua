-- For wrk: posts its argument over and over. Prints each distinct response once, and then the totals, as JSON.
local seen = {}

function init(arguments)
  wrk.method = "POST"
  wrk.headers["Content-Type"] = "application/json"
  wrk.body = arguments[1]
end

function response(status, headers, body)
  if status ~= 200 or not seen[body] then
    seen[body] = true
    print(string.format('{"status": %d, "body": %s}', status, (body:gsub("\n", " "))))
  end
end

function done(summary)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print(string.format('{"failed": %d, "rate": %f}', failed, summary.requests / summary.duration * 1e6))
end
