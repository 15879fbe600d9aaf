package git

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
)

// The formats are those of gitformat-pack(5). go-git's encoder cannot write a thin pack, whose deltas build on what the host has.
const (
	maxInsert = 0x7f
	maxCopy   = 0xffff
	// copyRange is the instruction to copy from the base, followed by four bytes of offset and two of length.
	copyRange = 0xbf
	// stride is how many bytes are compared at a time. It is longer than an entry of a tree, so a match is seldom chance.
	stride = 64
)

// delta is quick and small where little has changed, as when a folder or an index gains an entry.
func delta(old, next []byte) []byte {
	out := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(old))), uint64(len(next)))
	return appendDelta(out, old, next, 0)
}

// appendDelta copies the ends that next shares with a part of the base, which starts at offset.
// What lies between is split where its middle is found in the base, and else spelled out.
func appendDelta(out, old, next []byte, offset int) []byte {
	var front, back int
	shared := min(len(old), len(next))
	for front+stride <= shared && bytes.Equal(old[front:front+stride], next[front:front+stride]) {
		front += stride
	}
	for front+back+stride <= shared && bytes.Equal(old[len(old)-back-stride:len(old)-back], next[len(next)-back-stride:len(next)-back]) {
		back += stride
	}
	out = appendCopy(out, offset, front)
	old, next, offset = old[front:len(old)-back], next[front:len(next)-back], offset+front
	middle, found := len(next)/2, -1
	if middle > 2*stride {
		found = bytes.Index(old, next[middle:middle+stride])
	}
	if found >= 0 {
		out = appendDelta(out, old[:found], next[:middle], offset)
		out = appendDelta(out, old[found:], next[middle:], offset+found)
	} else {
		for piece := range slices.Chunk(next, maxInsert) {
			out = append(append(out, byte(len(piece))), piece...)
		}
	}
	return appendCopy(out, offset+len(old), back)
}

func appendCopy(out []byte, offset, length int) []byte {
	for end := offset + length; offset < end; offset += maxCopy {
		out = binary.LittleEndian.AppendUint32(append(out, copyRange), uint32(offset))
		out = binary.LittleEndian.AppendUint16(out, uint16(min(end-offset, maxCopy)))
	}
	return out
}

// pack encodes the objects that were made in this layer.
func (o *objects) pack(thin bool) (*bytes.Buffer, error) {
	pack := bytes.NewBuffer(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(o.order))))
	compressor := zlib.NewWriter(pack)
	for _, hash := range o.order {
		object, base := o.made[hash], []byte(nil)
		var err error
		if !object.base.IsZero() && thin {
			object.kind, base = plumbing.REFDeltaObject, object.base[:]
		} else if object.data, err = o.content(object.kind, hash); err != nil {
			return nil, err
		}
		// The header is a varint of the size, with the kind between its fourth and fifth bit.
		size := uint64(len(object.data))
		pack.Write(binary.AppendUvarint(nil, size>>4<<7|uint64(object.kind)<<4|size&0xf))
		pack.Write(base)
		if err := compress(compressor, pack, object.data); err != nil {
			return nil, err
		}
	}
	sum := sha1.Sum(pack.Bytes())
	pack.Write(sum[:])
	return pack, nil
}

func compress(compressor *zlib.Writer, to io.Writer, data []byte) error {
	compressor.Reset(to)
	_, err := compressor.Write(data)
	return errors.Join(err, compressor.Close())
}
