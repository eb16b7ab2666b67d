// Package video reads frames from folders of images, video files, cameras and
// network streams, and writes videos. Still images need nothing else; the rest
// goes through the ffmpeg program.
package video
