package git

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// writeLoose puts the objects that were made in this layer into a bare repository.
// They are not compressed: that is left to git gc, since it would be most of the work of a delivery to a large folder.
func (o *objects) writeLoose(repository string) error {
	var file bytes.Buffer
	compressor, err := zlib.NewWriterLevel(&file, zlib.NoCompression)
	if err != nil {
		return err
	}
	for _, hash := range o.order {
		kind, name := o.made[hash].kind, hash.String()
		content, err := o.content(kind, hash)
		if err != nil {
			return err
		}
		file.Reset()
		if err := compress(compressor, &file, append(fmt.Appendf(nil, "%s %d\x00", kind, len(content)), content...)); err != nil {
			return err
		}
		if err := writeWhole(filepath.Join(repository, "objects", name[:2], name[2:]), file.Bytes()); err != nil {
			return fmt.Errorf("writing object %s: %w", hash, err)
		}
	}
	return nil
}

// writeWhole makes a read-only file that nobody sees half written.
func writeWhole(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	// git gc clears away what a killed writer leaves under this prefix.
	file, err := os.CreateTemp(filepath.Dir(name), "tmp_obj_")
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Chmod(0o444), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), name)
}
