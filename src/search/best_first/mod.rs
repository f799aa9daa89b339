//! The `best_first` module.
