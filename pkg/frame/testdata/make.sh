#!/bin/sh
# Makes the files in this folder from a synthetic picture, with ffmpeg and cjpeg.
set -eu
cd "$(dirname "$0")"
picture() { ffmpeg -v error -y -f lavfi -i testsrc2=size=150x86,noise=alls=8,format=rgb24,crop=149:85 -frames:v 1 "$@"; }
encode() { name=$1; shift; picture -f image2pipe -c:v ppm - | cjpeg "$@" >"$name.jpg"; }
encode 444 -sample 1x1 -quality 50
encode 422-restart -sample 2x1 -restart 3B
encode 420-optimised -sample 2x2 -optimize -quality 98
encode 440 -sample 1x2 -quality 30 -baseline
encode 411 -sample 4x1 -quality 50
encode 410 -sample 4x2 -quality 50
encode grey-restart -grayscale -sample 2x2 -restart 1
encode other-progressive -progressive -quality 50
encode other-rgb -rgb -quality 30
picture -pix_fmt yuvj422p 422-ffmpeg.jpg
