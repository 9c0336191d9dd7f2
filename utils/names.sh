# shellcheck shell=bash
# Suggesting names, and making directory names from users' text.

# nearest_name WORD NAME...: the NAME at the smallest edit distance from WORD.
nearest_name() {
  awk 'BEGIN {
    word = ARGV[1]; least = 1e9
    for (n = 2; n < ARGC; n++) {
      name = ARGV[n]
      for (j = 0; j <= length(name); j++) d[0, j] = j
      for (i = 1; i <= length(word); i++) {
        d[i, 0] = i
        for (j = 1; j <= length(name); j++) {
          d[i, j] = d[i - 1, j - 1] + (substr(word, i, 1) != substr(name, j, 1))
          if (d[i - 1, j] + 1 < d[i, j]) d[i, j] = d[i - 1, j] + 1
          if (d[i, j - 1] + 1 < d[i, j]) d[i, j] = d[i, j - 1] + 1
        }
      }
      if (d[length(word), length(name)] < least) { least = d[length(word), length(name)]; best = name }
    }
    print best
  }' "$@"
}

# slug TEXT: a piece of a directory name. Where it has to lose some of TEXT, a checksum keeps names apart.
slug() {
  local LC_ALL=C plain=" $1"
  plain=${plain// --/ }
  plain=${plain//[ =]/_}
  local safe=${plain//[^A-Za-z0-9._-]/_}
  if [[ $safe != "$plain" || ${#safe} -gt 48 ]]; then
    safe=${safe:0:32}_$(cksum <<<"$1" | cut -d' ' -f1)
  fi
  while [[ $safe == *__* ]]; do safe=${safe//__/_}; done
  echo "${safe#_}"
}

# conf_name PATH: the file name without .yaml or .conf.
conf_name() {
  local name=${1##*/}
  name=${name%.yaml}
  name=${name%.yml}
  echo "${name%.conf}"
}
