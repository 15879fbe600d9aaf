package git

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

const hashSize = len(plumbing.ZeroHash)

var errMalformedTree = errors.New("the tree is malformed")

// tree is a folder as Git stores it: for each entry "MODE NAME", a zero byte and a hash.
// It is read and edited as it is, because decoding thousands of entries costs more than all the rest of a delivery.
type tree string

// first splits off the first entry. Its head, "MODE NAME", is empty at the end or if the tree is malformed.
func (t tree) first() (head string, rest tree) {
	end := strings.IndexByte(string(t), 0)
	if end < 0 || len(t) <= end+hashSize {
		return "", t
	}
	return string(t[:end]), t[end+1+hashSize:]
}

func (t tree) firstEntry() (object.TreeEntry, error) {
	head, _ := t.first()
	digits, name, _ := strings.Cut(head, " ")
	mode, err := filemode.New(digits)
	if err != nil {
		return object.TreeEntry{}, errMalformedTree
	}
	entry := object.TreeEntry{Name: name, Mode: mode}
	copy(entry.Hash[:], t[len(head)+1:])
	return entry, nil
}

// seek returns the tree from the first entry that matches.
func (t tree) seek(matches func(mode, name string) bool) tree {
	for {
		head, rest := t.first()
		space := strings.IndexByte(head, ' ')
		if space < 0 || matches(head[:space], head[space+1:]) {
			return t
		}
		t = rest
	}
}

func (t tree) from(name string) tree {
	if !strings.Contains(string(t), " "+name+"\x00") {
		return ""
	}
	return t.seek(func(_, other string) bool { return other == name })
}

// find returns the entry of a name, or nil.
func (t tree) find(name string) (*object.TreeEntry, error) {
	t = t.from(name)
	if t == "" {
		return nil, nil
	}
	entry, err := t.firstEntry()
	return &entry, err
}

func (t tree) entries() (entries []object.TreeEntry, err error) {
	for ; t != ""; _, t = t.first() {
		entry, err := t.firstEntry()
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func (t tree) without(name string) tree {
	from := t.from(name)
	_, rest := from.first()
	return t[:len(t)-len(from)] + rest
}

// with puts an entry in Git's order, in which a folder's name ends in a slash.
func (t tree) with(entry object.TreeEntry) tree {
	key := func(mode, name string) string {
		if slices.Contains([]string{"40000", "040000"}, mode) {
			return name + "/"
		}
		return name
	}
	mode := strconv.FormatUint(uint64(entry.Mode), 8)
	t = t.without(entry.Name)
	own := key(mode, entry.Name)
	after := t.seek(func(mode, name string) bool {
		return name > own || strings.HasPrefix(own, name) && key(mode, name) > own
	})
	return t[:len(t)-len(after)] + tree(mode+" "+entry.Name+"\x00"+string(entry.Hash[:])) + after
}
