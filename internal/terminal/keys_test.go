package terminal

import (
	"math/rand/v2"
	"testing"
	"time"
)

// keysFrom feeds input in pieces, each a lag after the one before.
func keysFrom(lag time.Duration, pieces ...string) (keys []key) {
	var k keyboard
	now := time.Unix(0, 0)
	for _, piece := range pieces {
		k.feed([]byte(piece), now)
		now = now.Add(lag)
		for pressed, ok := k.next(now); ok; pressed, ok = k.next(now) {
			keys = append(keys, pressed)
		}
	}
	return keys
}

func TestASequenceOnASlowLinkYieldsNoText(t *testing.T) {
	for _, sequence := range []string{"\x1b[1;2A", "\x1b[21~", "\x1bO2P", "\x1b[<0;1;2M", "\x1b[M 12", "\x1b]11;rgb:1/2/1\a", "\x1bP1+r12\x1b\\", paste("1\r2")} {
		var bytes []string
		for i := range len(sequence) {
			bytes = append(bytes, sequence[i:i+1])
		}
		for _, lag := range []time.Duration{time.Millisecond, time.Second} {
			for _, pressed := range keysFrom(lag, bytes...) {
				if pressed.name == typedText {
					t.Errorf("%q with a lag of %v typed %q", sequence, lag, pressed.text)
				}
			}
		}
	}
}

func TestACharacterMaySpanReads(t *testing.T) {
	equal(t, keysFrom(time.Second, "a\xe8", "\xaa", "\x9e"), []key{{typedText, "a"}, {typedText, "語"}})
}

func TestAnAbandonedSequenceFreesTheKeyboard(t *testing.T) {
	equal(t, keysFrom(sequencePause, "\x1b[", "2"), []key{{typedText, "2"}})
}

func TestCtrlCGetsThroughAfterAnyInput(t *testing.T) {
	pieces := []string{"\x1b", "[", "]", "O", "P", "_", "M", "1", ";", "$", "\x1b[200~", "\xe8", "\x9b", "a", "\r"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var input []string
		for range 1 + random.IntN(6) {
			input = append(input, pieces[random.IntN(len(pieces))])
		}
		keys := keysFrom(time.Second, append(input, "\x03")...)
		if len(keys) == 0 || keys[len(keys)-1].name != "ctrl+c" {
			t.Fatalf("%q gave %v", input, keys)
		}
	}
}
