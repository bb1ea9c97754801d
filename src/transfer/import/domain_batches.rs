//! Cuts rows into batches that one query can look up: codes are unique only within a domain.

use crate::links::MAX_BATCH;

/// Each batch comes after the name of its domain. The items of one domain keep their order.
pub(super) fn by_domain<T>(
    items: impl IntoIterator<Item = T>,
    domain_of: fn(&T) -> &str,
) -> Vec<(String, Vec<T>)> {
    let (mut items, mut batches) = (Vec::from_iter(items), Vec::<(String, Vec<T>)>::new());
    items.sort_by(|a, b| domain_of(a).cmp(domain_of(b)));
    for item in items {
        match batches.last_mut() {
            Some((domain, batch)) if domain == domain_of(&item) && batch.len() < MAX_BATCH => {
                batch.push(item);
            }
            _ => batches.push((domain_of(&item).into(), vec![item])),
        }
    }
    batches
}
