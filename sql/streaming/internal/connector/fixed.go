package connector

import "github.com/gosql/gosql/internal/sqlerr"

// RefuseSchema returns an error if the user gave columns to a format that has its own.
func (s SourceSpec) RefuseSchema(format string) error {
	if s.Schema == nil {
		return nil
	}
	return sqlerr.New("INVALID_OPTIONS", "the %s source has fixed columns, and takes no schema", format).
		WithHint("Parse or cast its column value, as with from_json.")
}

// RefuseLocation returns an error if the user gave a location to a format that has no use for one.
func (s SinkSpec) RefuseLocation(format string) error {
	if s.Location == "" {
		return nil
	}
	return sqlerr.New("INVALID_OPTIONS", "the %s sink takes options, and no location", format)
}

// Damaged returns the error for an offset that a format cannot have made.
func (o Offset) Damaged(format string) error {
	return sqlerr.New("STREAM_CHECKPOINT_DAMAGED", "the checkpoint has the offset %.200q, which is not one of a %s source", string(o), format)
}
