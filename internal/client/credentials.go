package client

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

// The environment variables that give the portal's URL and an API token, in place of a stored login.
const (
	URLVariable   = "SLIPWAY_URL"
	TokenVariable = "SLIPWAY_TOKEN"
)

// ErrSignedOut means that there is no token for the portal.
var ErrSignedOut = errors.New("not signed in")

// Credentials is the file in which slipway login stores its tokens.
type Credentials struct {
	// Current is the portal of the last login.
	Current string `json:"current"`
	// Tokens maps each portal's URL to its token, so that a token is never sent to another portal.
	Tokens map[string]string `json:"tokens"`

	path string
}

// LoadCredentials reads the stored tokens from the user's config folder. A missing file counts as empty.
func LoadCredentials() (*Credentials, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return nil, fmt.Errorf("finding the stored logins: %w", err)
	}
	c := &Credentials{path: filepath.Join(dir, "slipway", "credentials.json")}
	text, err := os.ReadFile(c.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("reading the stored logins: %w", err)
	}
	if err == nil && json.Unmarshal(text, c) != nil {
		return nil, fmt.Errorf("%s is damaged: remove it, and run slipway login", c.path)
	}
	if c.Tokens == nil {
		c.Tokens = map[string]string{}
	}
	return c, nil
}

// Save writes the tokens.
func (c *Credentials) Save() error { return WritePrivate(c.path, c) }

// WritePrivate writes a value as JSON, atomically, to a file that only the user can read.
func WritePrivate[T any](path string, value T) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(value), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// Portal returns the portal's URL: the given one, or else $SLIPWAY_URL, or else that of the last login.
func (c *Credentials) Portal(given string) (string, error) {
	address := cmp.Or(given, os.Getenv(URLVariable), c.Current)
	if address == "" {
		return "", fmt.Errorf("%w: run slipway login URL, or set %s and %s", ErrSignedOut, URLVariable, TokenVariable)
	}
	return ParseURL(address)
}

// FromEnvironment returns a Client for $SLIPWAY_URL and $SLIPWAY_TOKEN or, without that token, for the stored login,
// or else for the CI job that it runs in.
func FromEnvironment() (*Client, error) {
	if token := strings.TrimSpace(os.Getenv(TokenVariable)); token != "" {
		// Never fall back on the last login's URL: that could send the token to another portal.
		if os.Getenv(URLVariable) == "" {
			return nil, fmt.Errorf("%w: %s needs %s beside it", ErrSignedOut, TokenVariable, URLVariable)
		}
		if strings.ContainsFunc(token, unicode.IsControl) {
			return nil, fmt.Errorf("%w: %s holds more than a token", ErrSignedOut, TokenVariable)
		}
		address, err := ParseURL(os.Getenv(URLVariable))
		return New(address, token), err
	}
	return fromLogin("")
}

// ForPortal returns a Client for a portal that a file names. It sends there no token that is meant for another.
func ForPortal(given string) (*Client, error) {
	address, err := ParseURL(given)
	if err != nil {
		return nil, err
	}
	if isInEnvironment(address) {
		return FromEnvironment()
	}
	return fromLogin(address)
}

func isInEnvironment(address string) bool {
	named, err := ParseURL(os.Getenv(URLVariable))
	return err == nil && named == address
}

func fromLogin(given string) (*Client, error) {
	stored, loadErr := LoadCredentials()
	if loadErr != nil {
		stored = &Credentials{} // A job may have no home folder.
	}
	address, err := stored.Portal(given)
	if source := jobToken(address); source != nil && stored.Tokens[address] == "" && isInEnvironment(address) {
		c := New(address, "")
		c.token = source
		return c, nil
	}
	if loadErr != nil {
		return nil, loadErr
	}
	if err == nil && stored.Tokens[address] == "" {
		err = fmt.Errorf("%w to %s: run slipway login, or set %s", ErrSignedOut, address, TokenVariable)
	}
	return New(address, stored.Tokens[address]), err
}

var errBadURL = errors.New("a portal's address looks like https://slipway.example.com")

// ParseURL returns the scheme and host of a portal's address, which may be that of any of its pages.
func ParseURL(text string) (string, error) {
	text = strings.TrimSpace(text)
	schemeless := !strings.Contains(text, "://")
	if schemeless {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil {
		return "", errBadURL
	}
	if address.Hostname() == "" || address.User != nil || address.Scheme != "https" && address.Scheme != "http" {
		return "", errBadURL
	}
	if ip, _ := netip.ParseAddr(address.Hostname()); schemeless && (ip.IsLoopback() || address.Hostname() == "localhost") {
		address.Scheme = "http"
	}
	return address.Scheme + "://" + strings.ToLower(address.Host), nil
}
