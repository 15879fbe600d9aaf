package plan

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// applySets applies Helm's `a.b=1,c[0]=x,d={y,z}` to a document that lies over defaults. No message quotes a value of the user's.
func applySets(d *values.Document, sets []string, types values.Types, under values.Underlay, in cluster.InputPart) cluster.Problems {
	flag := "--set"
	if in == cluster.InOptions {
		flag = "--option"
	}
	if countAssignments(sets, types) > maxAssignments {
		message := fmt.Sprintf("can set at most %d values in one request: put them in a file", maxAssignments)
		return cluster.Problems{{In: in, Source: flag, Message: message}}
	}
	var problems cluster.Problems
	var replaced []cluster.Path
	defaults, batch := under.Merged(), d.NewBatch(flag)
	for _, rest := range sets {
		for rest != "" {
			path, value, after, err := cutAssignment(rest, types)
			if list, found := replacedList(d, path, defaults); found && !slices.Contains(replaced, list) {
				replaced = append(replaced, list)
			}
			if err == nil {
				err = batch.SetOver(under, path, value)
			}
			rest = after
			if err != nil {
				problems = append(problems, cluster.Problem{In: in, Source: flag, Path: path, Message: err.Error()})
			}
		}
	}
	if err := batch.Flush(); err != nil {
		problems = append(problems, cluster.Problem{In: in, Source: flag, Message: err.Error()})
	}
	for _, list := range replaced {
		if message := explainReplacedList(d, list, types, defaults, flag); message != "" {
			problems = append(problems, cluster.Problem{In: in, Source: flag, Path: list, Severity: cluster.Warning, Message: message})
		}
	}
	return problems
}

const maxAssignments = 10_000

// countAssignments stops once it is past the limit.
func countAssignments(sets []string, types values.Types) (count int) {
	for _, rest := range sets {
		for ; rest != "" && count <= maxAssignments; count++ {
			_, _, rest, _ = cutAssignment(rest, types)
		}
	}
	return count
}

func cutAssignment(text string, types values.Types) (path cluster.Path, value any, rest string, err error) {
	key, stop, rest := cutUnescaped(text, "=,")
	if stop != '=' || key == "" {
		return "", nil, "", errors.New(`write path=value, and a comma within a value as \,`)
	}
	path, err = cluster.ParsePath(strings.TrimSpace(key))
	if err != nil {
		return "", nil, "", err
	}
	rest, isList := strings.CutPrefix(rest, "{")
	if !isList {
		text, _, rest = cutUnescaped(rest, ",")
		return path, typed(text, types.TypeAt(path)), rest, nil
	}
	if rest, empty := strings.CutPrefix(rest, "}"); empty && types.TypeAt(path)&values.Map != 0 {
		return path, map[string]any{}, strings.TrimPrefix(rest, ","), nil
	}
	items := []any{}
	for stop != '}' {
		text, stop, rest = cutUnescaped(rest, ",}")
		if stop == 0 {
			return path, nil, "", errors.New(`is a list that lacks its closing "}"`)
		}
		if text != "" || stop == ',' {
			items = append(items, typed(text, types.TypeAt(path.Index(len(items)))))
		}
	}
	return path, items, strings.TrimPrefix(rest, ","), nil
}

// cutUnescaped cuts text at the first of the stops that has no backslash before it. The stop is 0 at the end.
func cutUnescaped(text, stops string) (before string, stop byte, after string) {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if strings.IndexByte(stops, text[i]) >= 0 {
			return text[:i], text[i], text[i+1:]
		}
	}
	return text, 0, ""
}

// typed reads a value by the schema or, where that is silent, as Helm does.
func typed(escaped string, want values.Type) any {
	var unescaped []byte
	for i := 0; i < len(escaped); i++ {
		if escaped[i] == '\\' && i+1 < len(escaped) {
			i++
		}
		unescaped = append(unescaped, escaped[i])
	}
	text := string(unescaped)
	whole, err := strconv.ParseInt(text, 10, 64)
	switch {
	case text == "null":
		return nil
	case text == "[]" && want&values.String == 0:
		return []any{}
	case want != 0:
		if value := values.ReadScalar(text, want); value != nil {
			return value
		}
	case text == "true" || text == "false":
		return text == "true"
	case err == nil && strconv.FormatInt(whole, 10) == text:
		return whole
	}
	return text
}
