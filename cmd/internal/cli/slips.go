package cli

import (
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"hermes/pkg/exit"
)

// checkSlips refuses command lines that parse, but hardly as they were meant:
// an empty value, as from an unset variable, which would pass for none at all,
// and a word of unquoted text that would pass for a flag, as in "explain wc -c".
func checkSlips(parsed *kong.Context) error {
	afterText := false
	for _, p := range parsed.Path {
		switch flag, argument := p.Flag, p.Positional; {
		case flag != nil && isEmpty(flag.Target):
			return exit.Usage.Errorf("the value of --%s is empty", flag.Name)
		case flag != nil && afterText && (flag.Name == "yes" || slices.Contains(os.Args, "-"+string(flag.Short))):
			return exit.Usage.Errorf("%s may be a flag or a word of the text; put the text in quotes", flag.Summary())
		case argument != nil && !argument.Required && isEmpty(argument.Target):
			return exit.Usage.Errorf("the argument %s is empty", strings.ToUpper(argument.Name))
		case argument != nil && argument.Tag.Has("text"):
			afterText = argument.Target.Len() > 1
		}
	}
	return nil
}

func isEmpty(v reflect.Value) bool { return v.Kind() == reflect.String && v.Len() == 0 }

// wayOut follows an error of the parser's.
func wayOut(name string, err error) string {
	if s := err.Error(); strings.HasPrefix(s, "unexpected argument") || strings.HasPrefix(s, "unknown flag -") && !strings.HasPrefix(s, "unknown flag --") {
		return "if that is text, put -- before it all, or see " + name + " --help"
	}
	return "see " + name + " --help"
}
