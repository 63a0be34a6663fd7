// Package lineio reads lines of any length in bounded memory.
package lineio

import (
	"bufio"
	"bytes"
	"errors"
)

// Read consumes a whole line, but stops keeping it once it is past limit, so a
// line longer than limit is one that was cut. The caller owns the line.
func Read(in *bufio.Reader, limit int) ([]byte, error) {
	var pieces [][]byte
	for size := 0; ; {
		piece, err := in.ReadSlice('\n')
		last := !errors.Is(err, bufio.ErrBufferFull)
		if size <= limit {
			if !last {
				piece = bytes.Clone(piece)
			}
			pieces, size = append(pieces, piece), size+len(piece)
		}
		if last {
			return bytes.Join(pieces, nil), err
		}
	}
}
