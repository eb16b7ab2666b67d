package frame_test

import (
	"fmt"
	"image"
	"log"

	"github.com/eigentrack/eigentrack/pkg/frame"
)

func ExampleFrame_Luma() {
	f, err := frame.FromRaw(frame.Raw{Format: frame.Gray8, Width: 4, Height: 2, Data: []byte{
		0, 20, 100, 100,
		20, 40, 200, 200,
	}})
	if err != nil {
		log.Fatal(err)
	}
	defer f.Release()
	half := f.Luma(1, image.Rect(0, 0, 10, 10))
	fmt.Println(half.Rect, half.At(0, 0), half.At(1, 0))
	// Output: (0,0)-(2,1) 20 150
}
