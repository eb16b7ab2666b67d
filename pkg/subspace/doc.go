// Package subspace is batch and incremental principal component analysis.
//
// [PCA] takes images and a filter bank, real or complex, and gives the exact
// PCA of their stacked filter responses at a cost that does not depend on the
// number of filters. [Model] is the engine beneath it: PCA of plain vectors in
// either precision, with a moving mean and forgetting.
package subspace
