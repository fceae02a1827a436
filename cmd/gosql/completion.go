package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// choices has the values of the options that take one of a few.
var choices = [][2]string{
	{"format", "table csv json markdown hive"},
	{"dialect", "spark postgres mysql"},
	{"ui", "on off"},
	{"deploy-mode", "client cluster"},
	{"auth", "scram trust"},
	{"completion", "bash zsh fish"},
}

const bashCompletion = `_gosql() {
  local word=${COMP_WORDS[COMP_CWORD]} offered=
  [[ $COMP_CWORD == 1 ]] && offered="serve submit"
  if [[ $word == -* ]]; then
    offered="-e -f %s"
    [[ ${COMP_WORDS[1]} == serve ]] && offered="%s"
    [[ ${COMP_WORDS[1]} == submit ]] && offered="-e -f %s"
  fi
  case ${COMP_WORDS[COMP_CWORD-1]} in
%s  esac
  COMPREPLY=($(compgen -W "$offered" -- "$word"))
  [[ $offered == serve* && ${#word} -lt 3 ]] && COMPREPLY=() # it may as well be a file
  return 0
}
complete -o default -F _gosql gosql
`

// longOptions returns the options that a usage text names, so that completion never differs from the help.
func longOptions(help string) []string {
	options := append(regexp.MustCompile(`--[a-z][a-z-]+`).FindAllString(help, -1), "--help")
	slices.Sort(options)
	return slices.Compact(options)
}

// completionScript returns what teaches a shell the command's options.
func completionScript(shell string) (string, error) {
	var lines strings.Builder
	switch shell {
	case "bash", "zsh":
		for _, choice := range choices {
			fmt.Fprintf(&lines, "    --%s) offered=%q ;;\n", choice[0], choice[1])
		}
		script := fmt.Sprintf(bashCompletion, strings.Join(longOptions(usage), " "), strings.Join(longOptions(serveUsage), " "),
			strings.Join(longOptions(submitUsage), " "), &lines)
		if shell == "zsh" {
			script = "autoload -U +X bashcompinit && bashcompinit\n" + script
		}
		return script, nil
	case "fish":
		lines.WriteString("complete -c gosql -n __fish_use_subcommand -a 'serve submit'\ncomplete -c gosql -s e -x\ncomplete -c gosql -s f -r\n")
		for _, option := range longOptions(usage + serveUsage + submitUsage) {
			fmt.Fprintf(&lines, "complete -c gosql -l %s\n", option[2:])
		}
		for _, choice := range choices {
			fmt.Fprintf(&lines, "complete -c gosql -l %s -x -a %q\n", choice[0], choice[1])
		}
		return lines.String(), nil
	}
	return "", errors.New("it must be bash, zsh or fish")
}
