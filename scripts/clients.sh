# Sourced after common.sh. Installs the libraries and servers that tests/clients drives into the build folder,
# where they stay until their list changes.
# shellcheck shell=bash disable=SC2154 # common.sh sets venv.
clients=$HENGE_BUILD_DIR/clients

# Makes $clients/node hold what tests/clients/node/package-lock.json pins.
prepare_node() {
  local folder=$clients/node lock=tests/clients/node/package-lock.json
  if cmp --silent "$lock" "$folder/installed"; then
    return
  fi
  mkdir --parents "$folder"
  cp tests/clients/node/package.json "$lock" "$folder"
  # Install scripts would download a binary that Cube's driver does not use.
  npm ci --prefix "$folder" --cache "$clients/npm-cache" --ignore-scripts --no-audit --no-fund --loglevel=error
  cp "$lock" "$folder/installed"
}

# Makes a folder in $clients/jars for each profile of tests/clients/java/pom.xml.
prepare_java() {
  local folder=$clients/jars pom=tests/clients/java/pom.xml profile
  install_packages maven openjdk-17-jdk-headless openssl
  if cmp --silent "$pom" "$folder/pom.xml.installed"; then
    return
  fi
  rm --recursive --force "$folder"
  for profile in avatica-oldest avatica-newest druidry hdfs kafka; do
    mvn --batch-mode --quiet --file "$pom" --activate-profiles "$profile" dependency:copy-dependencies \
      -Dmaven.repo.local="$clients/maven" -DoutputDirectory="$folder/$profile"
  done
  cp "$pom" "$folder/pom.xml.installed"
}

# Makes $clients/prometheus hold promtool. conda-forge lacks it, and installing Debian's package starts a service.
prepare_promtool() {
  local folder=$clients/prometheus
  if [[ -x $folder/usr/bin/promtool ]]; then
    return
  fi
  rm --recursive --force "$folder"
  mkdir --parents "$folder/lists/partial"
  # With lists of its own, it needs no root.
  local apt=(apt-get -qq --option "Dir::State::Lists=$folder/lists" --option "Dir::Cache=$folder")
  "${apt[@]}" update
  (cd "$folder" && "${apt[@]}" download prometheus)
  dpkg-deb --fsys-tarfile "$folder"/prometheus_*.deb | tar --extract --directory "$folder" ./usr/bin/promtool
  rm --recursive "$folder/lists" "$folder"/prometheus_*.deb
}

# Makes $clients/servers hold these programs of conda-forge. Debian has no MinIO, and its nginx starts a service.
prepare_servers() {
  local folder=$clients/servers wanted=(minio-server=2025.01.20.14.49.07 nginx=1.31.1 openssl=3)
  install_packages curl
  prepare_promtool
  if cmp --silent - "$folder/installed" <<<"${wanted[*]}"; then
    return
  fi
  rm --recursive --force "$folder"
  if command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "${wanted[@]}"
  else
    # Debian has no conda client, but PyPI has the conda project's library.
    "$venv/bin/pip" install --quiet --disable-pip-version-check py-rattler==0.28.0
    "$venv/bin/python" scripts/install_conda_packages.py "$folder" "${wanted[@]}"
  fi
  echo "${wanted[*]}" >"$folder/installed"
}
