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

// The environment's way to name a portal and a token.
const (
	URLVariable   = "SLIPWAY_URL"
	TokenVariable = "SLIPWAY_TOKEN"
)

// ErrSignedOut means that there is no token for the portal.
var ErrSignedOut = errors.New("not signed in")

// Credentials is what logins have stored.
type Credentials struct {
	// Current is the portal of the last login.
	Current string `json:"current"`
	// Tokens are by portal, and each goes only to its own.
	Tokens map[string]string `json:"tokens"`

	path string
}

// LoadCredentials reads the user's file, which need not exist.
func LoadCredentials() (*Credentials, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return nil, err
	}
	c := &Credentials{path: filepath.Join(dir, "slipway", "credentials.json")}
	text, err := os.ReadFile(c.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err == nil && json.Unmarshal(text, c) != nil {
		return nil, fmt.Errorf("%s is damaged: remove it, and run slipway login", c.path)
	}
	if c.Tokens == nil {
		c.Tokens = map[string]string{}
	}
	return c, nil
}

// Save replaces the file in one step, with one that only the user can read.
func (c *Credentials) Save() error {
	if err := os.MkdirAll(filepath.Dir(c.path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(c.path), "credentials-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(c), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), c.path)
}

// Portal returns the address that is given, or else the environment's, or else that of the last login.
func (c *Credentials) Portal(given string) (string, error) {
	address := cmp.Or(given, os.Getenv(URLVariable), c.Current)
	if address == "" {
		return "", fmt.Errorf("%w: run slipway login URL, or set %s and %s", ErrSignedOut, URLVariable, TokenVariable)
	}
	return ParseURL(address)
}

// FromEnvironment returns the client that the environment names, or else a login has stored.
func FromEnvironment() (*Client, error) {
	if token := strings.TrimSpace(os.Getenv(TokenVariable)); token != "" {
		// The last login may have been to another portal than this token's.
		if os.Getenv(URLVariable) == "" {
			return nil, fmt.Errorf("%w: %s needs %s beside it", ErrSignedOut, TokenVariable, URLVariable)
		}
		if strings.ContainsFunc(token, unicode.IsControl) {
			return nil, fmt.Errorf("%w: %s holds more than a token", ErrSignedOut, TokenVariable)
		}
		address, err := ParseURL(os.Getenv(URLVariable))
		return New(address, token), err
	}
	stored, err := LoadCredentials()
	if err != nil {
		return nil, err
	}
	address, err := stored.Portal("")
	if err == nil && stored.Tokens[address] == "" {
		err = fmt.Errorf("%w to %s: run slipway login, or set %s", ErrSignedOut, address, TokenVariable)
	}
	return New(address, stored.Tokens[address]), err
}

// ParseURL returns the scheme and host of a portal's address, which may be that of any of its pages.
func ParseURL(text string) (string, error) {
	text = strings.TrimSpace(text)
	schemeless := !strings.Contains(text, "://")
	if schemeless {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.User != nil || address.Scheme != "https" && address.Scheme != "http" {
		return "", errors.New("a portal's address looks like https://slipway.example.com")
	}
	if ip, _ := netip.ParseAddr(address.Hostname()); schemeless && (ip.IsLoopback() || address.Hostname() == "localhost") {
		address.Scheme = "http"
	}
	return address.Scheme + "://" + strings.ToLower(address.Host), nil
}
