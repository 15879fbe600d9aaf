package web

import (
	"fmt"
	"io"
	"net/http"

	"slipway.dev/slipway/internal/values"
)

func uploads(r *http.Request) (sources []values.Source, err error) {
	if r.MultipartForm == nil {
		return nil, nil
	}
	for _, header := range r.MultipartForm.File["files"] {
		file, err := header.Open()
		if err != nil {
			return nil, fmt.Errorf("opening upload %q: %w", header.Filename, err)
		}
		content, err := io.ReadAll(file)
		file.Close()
		if err != nil {
			return nil, fmt.Errorf("reading upload %q: %w", header.Filename, err)
		}
		sources = append(sources, values.Source{Name: header.Filename, Bytes: content})
	}
	return sources, nil
}
