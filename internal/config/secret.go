package config

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// SecretSource says where a secret is. It never holds one, so a Config is safe to print.
type SecretSource struct {
	// File is the path of a file that holds the secret.
	File string `json:"file,omitempty"`
	// Env names an environment variable that holds the secret. Set it in place of `file`.
	Env string `json:"env,omitempty"`
}

// Read returns the secret without surrounding white space, or "" if none is configured.
func (s SecretSource) Read() (string, error) {
	value, source := os.Getenv(s.Env), "environment variable "+s.Env
	switch {
	case s == SecretSource{}:
		return "", nil
	case s.File != "" && s.Env != "":
		return "", errors.New("takes either file or env, not both")
	case s.File != "":
		content, err := os.ReadFile(s.File)
		if err != nil {
			return "", err
		}
		value, source = string(content), "file "+s.File
	}
	value = strings.TrimSpace(value)
	if value == "" {
		return "", fmt.Errorf("%s is empty", source)
	}
	return value, nil
}
