package sampler

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/c-bata/goptuna"
)

// docs/tuning.md describes the format. A change to it, or to what a replay makes
// of it, needs a new version and a way to read the old ones.
const (
	formatVersion = 1
	recordKey     = "natgrad"
	maxAttr       = 2048 // characters in an attribute of goptuna's SQL schema
)

// A record is what the sampler stores in a trial's system attributes. Only that
// trial's worker writes it, so the storage needs no locks.
type record struct {
	Version int     `json:"v"`
	From    string  `json:"from"`             // the ID of the update that the trial was drawn from
	Slot    int     `json:"slot,omitempty"`   // its candidate's index, for a mirrored method
	Update  *update `json:"update,omitempty"` // that update, if this trial made it
}

// An update is one step of the history. It holds no computed number, so it
// means the same on every processor.
type update struct {
	Parent   string   `json:"parent,omitempty"`   // empty in the first update
	Restarts int      `json:"restarts,omitempty"` // before this update
	Trials   []int    `json:"trials"`             // by candidate; in the first update, the startup trials
	Late     int      `json:"late,omitempty"`     // how many leading Trials were drawn before the parent
	Retreat  bool     `json:"retreat,omitempty"`  // the search begins again at the one trial
	Settings settings `json:"settings,omitempty"` // in the first update
}

func (u *update) valid() bool {
	return 0 <= u.Late && u.Late < len(u.Trials) && slices.Min(u.Trials) >= 0
}

// id depends only on the content, so workers that make the same update do not fork.
func (u *update) id() string {
	sum := sha256.Sum256(fmt.Append(nil, *u))
	return fmt.Sprintf("%x", sum[:8])
}

func partKey(i int) string {
	if i == 0 {
		return recordKey
	}
	return fmt.Sprintf("%s:%d", recordKey, i)
}

// write stores the first part last, so that a reader sees all of r or nothing.
func (r *record) write(storage goptuna.Storage, trialID int) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	parts := slices.Collect(slices.Chunk([]rune(string(text)), maxAttr))
	for i, part := range slices.Backward(parts) {
		if err := storage.SetTrialSystemAttr(trialID, partKey(i), string(part)); err != nil {
			return err
		}
	}
	return nil
}

// readRecord returns nil if the attributes hold no record.
func readRecord(attrs map[string]string) (*record, error) {
	var text strings.Builder
	for i := 0; attrs[partKey(i)] != ""; i++ {
		text.WriteString(attrs[partKey(i)])
	}
	if text.Len() == 0 {
		return nil, nil
	}
	var r record
	// A decoder ignores what follows, such as parts left by a write that failed.
	switch err := json.NewDecoder(strings.NewReader(text.String())).Decode(&r); {
	case r.Version > formatVersion:
		return nil, fmt.Errorf("%w: it has format version %d, and this release reads version %d", ErrState, r.Version, formatVersion)
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrState, err)
	case r.Version < 1 || r.From == "" || r.Slot < 0, r.Update != nil && !r.Update.valid():
		return nil, fmt.Errorf("%w: a field is missing or out of range in %.100s", ErrState, text.String())
	}
	return &r, nil
}
