package hive

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// addedComment marks each key that Slipway adds to a values file to hold an entry. Only marked keys are removed with the last entry.
const addedComment = "# added by Slipway"

// Add returns the file's text with a new entry, and with its group if that is missing.
func (f PatternFile) Add(e PatternEntry) (string, error) {
	for at := range f.entries() {
		if name := f.nameAt(at) + "-" + f.nameAt(groupOf(at)); name == e.Name+"-"+e.Group {
			return "", fmt.Errorf("the entry on line %d already makes %s", f.Line(at), name)
		}
	}
	remark := " " + addedComment
	source, problems := values.Parse("", groupsKey+":"+remark+"\n  group:\n"+indented(e.groupText(remark)+e.sectionText(remark), 4))
	if source == nil {
		return "", fmt.Errorf("the entry cannot be part of it: %s", problems[0])
	}
	newGroups := cluster.Path(groupsKey)
	if err := source.Rename(newGroups.Key("group"), e.Group); err != nil {
		return "", err
	}
	newGroup := newGroups.Key(e.Group)
	group := f.groupFor(e)
	var to, from cluster.Path
	switch section := group.Key(e.section); {
	case !f.Has(groupsPath):
		to = groupsPath
		from = newGroups
	case group == "":
		to = f.freePath(groupsPath, e.Group)
		from = newGroup
	case !f.Has(section):
		to = section
		from = newGroup.Key(e.section)
	default:
		to = f.freePath(section, e.Name)
		from = newGroup.Key(e.section).Key(e.Name)
	}
	text, err := f.write(e, to, source, from)
	for _, said := range commentsIn(f.Text()) {
		if err == nil && !strings.Contains(text, said) {
			return "", fmt.Errorf("line %d cannot take the entry and keep its comment", f.Line(to))
		}
	}
	return text, err
}

// freePath returns where a new member can go: after a list's last item, or under a key that a map does not have yet.
func (f PatternFile) freePath(at cluster.Path, key string) cluster.Path {
	if value, _ := values.Get(f.data, at); value != nil {
		if items, isList := value.([]any); isList {
			return at.Index(len(items))
		}
	}
	free := at.Key(key)
	for n := 2; f.Has(free); n++ {
		free = at.Key(key + "-" + strconv.Itoa(n))
	}
	return free
}

// Replace returns the file's text with new values for an entry that it already has.
func (f PatternFile) Replace(e PatternEntry) (string, error) {
	at := f.locate(e)
	if f.entry(at).SameValues(e) {
		return f.Text(), nil
	}
	source, problems := values.Parse("", e.sectionText(""))
	if source == nil {
		return "", fmt.Errorf("the entry cannot be part of it: %s", problems[0])
	}
	return f.write(e, at, source, cluster.Path(e.section).Key(e.Name))
}

func (f PatternFile) write(e PatternEntry, to cluster.Path, source *values.Document, from cluster.Path) (string, error) {
	text, err := f.edit(to, func(d *values.Document) error { return d.CopyFrom(to, source, from) })
	if err != nil {
		return "", err
	}
	written, err := ParsePatternFile(text)
	if err != nil {
		return "", err
	}
	if found, ok := written.Find(e); !ok || !found.SameValues(e) {
		return "", fmt.Errorf("line %d is written in a way that cannot hold the entry as it is, such as with its comments", f.Line(to))
	}
	return text, nil
}

// Remove returns the file's text without an entry that it has, and without what Slipway added only to hold entries.
func (f PatternFile) Remove(e PatternEntry) (string, error) {
	at := f.locate(e)
	section := at.Parent()
	group := groupOf(at)
	return f.edit(at, func(d *values.Document) error {
		isUnused := func(at cluster.Path) bool {
			return d.Comment(at) == addedComment && len(d.Keys(at)) == 0 && !d.Has(at.Index(0))
		}
		err := d.Delete(at)
		if err == nil && isUnused(section) {
			err = d.Delete(section)
		}
		if err == nil && isUnusedGroup(d, group) {
			err = d.Delete(group)
		}
		if err == nil && isUnused(groupsPath) {
			err = d.Delete(groupsPath)
		}
		return err
	})
}

// isUnusedGroup reports whether Slipway added a group, and nobody has put anything in it since.
func isUnusedGroup(d *values.Document, group cluster.Path) bool {
	inUse := slices.ContainsFunc(d.Keys(group), func(key string) bool { return key != "name" && key != "acmlabels" })
	return !inUse && !d.SharesAnchor(group) && d.Comment(group) == "" &&
		slices.Equal(commentsIn(ownLines(d, group).Text()), []string{addedComment})
}

// edit changes a copy of the file at one place, and leaves its last line ended or open as it was.
func (f PatternFile) edit(at cluster.Path, change func(*values.Document) error) (string, error) {
	if f.SharesAnchor(at) {
		return "", fmt.Errorf("an anchor ties line %d to another part of the file, which would change too", f.Line(at))
	}
	d := f.Clone()
	if err := change(d); err != nil {
		return "", errors.Unwrap(err)
	}
	if strings.TrimRight(f.Text(), "\r\n") == f.Text() {
		// The last line break can be part of a value.
		trimmed := strings.TrimSuffix(strings.TrimSuffix(d.Text(), "\n"), "\r")
		open, _ := values.Parse("", trimmed)
		if open != nil && reflect.DeepEqual(open.Data(nil), d.Data(nil)) {
			d = open
		}
	}
	return d.Text(), nil
}
