//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

// copyOwner does nothing: a new file inherits the access control list of its directory.
func copyOwner(*os.File, fs.FileInfo) {}
