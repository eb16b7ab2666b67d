package cli

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/pkg/video"
)

// trackRow is one line of output. A frame without poses has no trackPose.
type trackRow struct {
	Frame  uint64  `json:"frame"`
	Target *uint32 `json:"target,omitempty"`
	State  string  `json:"state"`
	*trackPose
	Time   *float64 `json:"time,omitempty"`
	Reason string   `json:"reason,omitempty"`
}

type trackPose struct {
	Confidence float64       `json:"confidence"`
	Affine     [6]float64    `json:"affine"`
	Corners    [4][2]float64 `json:"corners"`
	Box        [4]float64    `json:"box"`
	TrackMS    float64       `json:"track_ms"`
}

var trackColumns = strings.Fields(`frame target state confidence
	affine_a affine_b affine_tx affine_c affine_d affine_ty
	corners_x0 corners_y0 corners_x1 corners_y1 corners_x2 corners_y2 corners_x3 corners_y3
	box_x box_y box_w box_h track_ms time reason`)

func newTrackPose(target client.Target) *trackPose {
	// Adding 0 turns −0 into 0.
	round := func(v, scale float64) float64 { return math.Round(v*scale)/scale + 0 }
	box := target.Corners.Box()
	pose := &trackPose{Confidence: round(target.Confidence, 1e6), TrackMS: round(target.TrackTime.Seconds()*1e3, 1e4)}
	for i, v := range target.Affine.Array() {
		pose.Affine[i] = round(v, 1e9)
	}
	for i, v := range [4]float64{box.X, box.Y, box.W, box.H} {
		pose.Box[i] = round(v, 1e6)
		pose.Corners[i] = [2]float64{round(target.Corners[i].X, 1e6), round(target.Corners[i].Y, 1e6)}
	}
	return pose
}

// cells flattens the row in the order of trackColumns.
func (r trackRow) cells() []string {
	cells := append(make([]string, 0, len(trackColumns)), strconv.FormatUint(r.Frame, 10), "", r.State)
	add := func(values ...float64) {
		for _, v := range values {
			cells = append(cells, strconv.FormatFloat(v, 'f', -1, 64))
		}
	}
	if r.trackPose != nil {
		cells[1] = strconv.Itoa(int(*r.Target))
		add(r.Confidence)
		add(r.Affine[:]...)
		for _, corner := range r.Corners {
			add(corner[:]...)
		}
		add(r.Box[:]...)
		add(r.TrackMS)
	}
	cells = cells[:len(trackColumns)-2]
	if r.Time != nil {
		add(*r.Time)
	}
	return append(cells[:len(trackColumns)-1], inertCell(r.Reason))
}

// trackRows prints each frame's rows in one write, so that a reader never sees
// part of a frame.
type trackRows struct {
	w      io.Writer
	buffer bytes.Buffer
	encode func(trackRow) error
}

func newTrackRows(w io.Writer, format string) *trackRows {
	rows := &trackRows{w: w}
	if format == "jsonl" {
		encoder := json.NewEncoder(&rows.buffer)
		rows.encode = func(row trackRow) error { return encoder.Encode(row) }
		return rows
	}
	rows.buffer.WriteString(strings.Join(trackColumns, ",") + "\n")
	encoder := csv.NewWriter(&rows.buffer)
	rows.encode = func(row trackRow) error { return encoder.WriteAll([][]string{row.cells()}) }
	return rows
}

func (t *trackRows) write(result *client.Result, picture video.Picture) (err error) {
	row := trackRow{Frame: result.FrameID}
	if picture.HasTime {
		row.Time = new(float64(picture.Time.Microseconds()) / 1e6)
	}
	switch {
	case result.Err != nil:
		row.State, row.Reason = "error", result.Err.Error()
		err = t.encode(row)
	case result.Dropped:
		row.State, row.Reason = "dropped", "a newer frame came before this one was tracked"
		err = t.encode(row)
	}
	for i := 0; i < len(result.Targets) && err == nil; i++ {
		target := &result.Targets[i]
		row.Target, row.State, row.trackPose = &target.ID, target.State.String(), newTrackPose(*target)
		err = t.encode(row)
	}
	if err == nil {
		_, err = t.buffer.WriteTo(t.w)
	}
	return err
}
