# What the examples' preparations are written with. Each sandbox sources it.
# shellcheck shell=bash

# Tries a command until it succeeds. The sandbox limits how long.
eventually() {
  until "$@" >/dev/null 2>&1; do
    sleep 0.05
  done
}

await_ready() {
  eventually curl --insecure "$1/druid/broker/v1/readiness"
}

# serve NAME URL [FLAG...]
serve() {
  henge serve --data-dir "$1.data" --http "${2#*//}" "${@:3}" >"$1.log" 2>&1 &
  await_ready "$2"
}

# Waits as a reader would for the tasks and supervisors that an example has started. Fails if a task did.
settle() {
  local api=localhost:8888/druid
  # Without a server, or with one that wants a token, the example has started none.
  curl "$api/v2/datasources" >/dev/null 2>&1 || return 0
  eventually answers "$api/indexer/v1/tasks" 'all(.status != "RUNNING")'
  eventually answers "$api/indexer/v1/supervisor?state=true" 'all(.state != "PENDING")'
  curl "$api/indexer/v1/tasks" | jq --raw-output '.[] | select(.status == "FAILED") | .errorMsg' >failures
  cat failures
  [[ ! -s failures ]]
}

# answers URL CONDITION
answers() {
  curl "$1" | jq --exit-status "$2"
}

# start_kafka TOPIC PARTITIONS [MESSAGE...] sets $kafka to the broker's address.
start_kafka() {
  { (($# == 2)) || printf '%s\n' "${@:3}" && sleep infinity; } | henge-mock-kafka "$1" "$2" >kafka &
  eventually test -s kafka
  # shellcheck disable=SC2034 # The examples use it.
  kafka=$(<kafka)
}

# start_s3 BUCKET
start_s3() {
  MINIO_ROOT_USER=henge MINIO_ROOT_PASSWORD=long-secret MINIO_UPDATE=off MINIO_BROWSER=off \
    minio server --address 127.0.0.1:9000 objects >minio.log 2>&1 &
  eventually s3_put "$1" --data ''
}

# s3_put PATH FLAG...
s3_put() {
  curl --request PUT --aws-sigv4 aws:amz:us-east-1:s3 --user henge:long-secret \
    --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' "localhost:9000/$1" "${@:2}"
}

# Makes ca.crt, and for each name a certificate and a key.
certify() {
  local name make=(openssl req -x509 -newkey ec -pkeyopt group:P-256 -noenc)
  "${make[@]}" -subj /CN=ca -keyout ca.key -out ca.crt
  for name in "$@"; do
    "${make[@]}" -subj "/CN=$name" -keyout "$name.key" -out "$name.crt" -CA ca.crt -CAkey ca.key \
      -addext basicConstraints=CA:FALSE -addext "subjectAltName=DNS:$name"
  done
}
