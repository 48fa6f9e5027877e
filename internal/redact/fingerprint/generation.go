package fingerprint

// GetGeneration returns a number that changes whenever the Store learns a secret. A scan that began at another
// generation may have missed one.
func (s *Store) GetGeneration() int {
	s.index.mu.RLock()
	defer s.index.mu.RUnlock()
	return s.index.additionCount
}
