package repo

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
)

// writeObjects stores new objects in the repository, and leaves compressing them to git gc.
// go-git always compresses, which for a folder of thousands of clusters takes longer than all the rest of a delivery.
func (l *local) writeObjects(objects objects) error {
	writer, err := zlib.NewWriterLevel(nil, zlib.NoCompression)
	if err != nil {
		return err
	}
	for hash, object := range objects.unpushed {
		if err := writeLoose(l.dir, object, writer); err != nil {
			return fmt.Errorf("writing object %s: %w", hash, err)
		}
		l.cache.Put(object)
	}
	return nil
}

func writeLoose(repository string, object plumbing.EncodedObject, writer *zlib.Writer) error {
	content, err := object.Reader()
	if err != nil {
		return err
	}
	defer content.Close()
	var encoded bytes.Buffer
	writer.Reset(&encoded)
	_, headerErr := fmt.Fprintf(writer, "%s %d\x00", object.Type(), object.Size())
	_, contentErr := io.Copy(writer, content)
	if err := errors.Join(headerErr, contentErr, writer.Close()); err != nil {
		return err
	}
	name := object.Hash().String()
	return writeAtomically(filepath.Join(repository, "objects", name[:2], name[2:]), encoded.Bytes())
}

// writeAtomically makes a read-only file that nobody sees half written.
func writeAtomically(name string, content []byte) error {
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
