package git

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
)

// The formats are those of gitformat-pack(5). go-git's encoder cannot write a thin pack, whose deltas build on what the host has.
const (
	maxInsert = 0x7f
	maxCopy   = 0xffff
	// copyRange is the instruction to copy from the base, followed by four bytes of offset and two of length.
	copyRange = 0xbf
)

// delta says that next is old with another middle, which is all that one entry more or less changes.
func delta(old, next []byte) []byte {
	var front, back int
	shared := min(len(old), len(next))
	for front < shared && old[front] == next[front] {
		front++
	}
	for back < shared-front && old[len(old)-1-back] == next[len(next)-1-back] {
		back++
	}
	out := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(old))), uint64(len(next)))
	copyOld := func(from, to int) {
		for ; from < to; from += maxCopy {
			out = binary.LittleEndian.AppendUint32(append(out, copyRange), uint32(from))
			out = binary.LittleEndian.AppendUint16(out, uint16(min(to-from, maxCopy)))
		}
	}
	copyOld(0, front)
	for middle := next[front : len(next)-back]; len(middle) > 0; {
		n := min(len(middle), maxInsert)
		out, middle = append(append(out, byte(n)), middle[:n]...), middle[n:]
	}
	copyOld(len(old)-back, len(old))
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
