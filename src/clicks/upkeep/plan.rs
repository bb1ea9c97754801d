//! Chooses the blocks to merge next, from their heads alone.

use std::collections::BTreeMap;

use crate::{
    clicks::blocks::Limits,
    store::{BlockHead, Stage},
};

pub fn sort(heads: &mut [BlockHead]) {
    heads.sort_unstable_by_key(|head| (head.low(), head.high(), head.id));
}

/// For a day that is still getting clicks: blocks that are alike, once there are enough of them, and
/// the level of their merger. So a click is rewritten only a few times, and few blocks overlap.
pub fn alike(heads: &[BlockHead], limits: Limits) -> Option<(Vec<BlockHead>, i64)> {
    let enough = Limits::FAN_IN as usize;
    let (mut small, mut large) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for &head in heads {
        if limits.of_small().allow(&head) {
            small.entry(head.size.ilog(Limits::FAN_IN)).or_default().push(head);
        } else if head.stage == Stage::Open {
            large.entry(head.level).or_default().push(head);
        }
    }
    if let Some(mut heads) = small.into_values().find(|heads| heads.len() >= enough) {
        heads.sort_unstable_by_key(|head| head.first_click);
        heads.truncate(limits.fitting(&heads));
        return Some((heads, 0));
    }
    for (level, mut heads) in large {
        sort(&mut heads);
        let mut overlapping: Vec<BlockHead> = Vec::new();
        for head in heads {
            overlapping.retain(|other| other.high() > head.low());
            overlapping.push(head);
            if overlapping.len() == enough {
                return Some((overlapping, level + 1));
            }
        }
    }
    None
}

/// For sorted blocks that should be in one order: the first that overlap, or that fit in one block.
pub fn out_of_order(heads: &[BlockHead], limits: Limits) -> Option<&[BlockHead]> {
    (0..heads.len()).find_map(|start| {
        let heads = &heads[start..];
        let mut reach = heads[0].high();
        let overlaps = |head: &&BlockHead| {
            let overlaps = head.low() < reach;
            reach = reach.max(head.high());
            overlaps
        };
        let overlapping = heads[..1].iter().chain(heads[1..].iter().take_while(overlaps));
        let count = limits.of_step().fitting(overlapping);
        let count = if count > 1 { count } else { limits.fitting(heads) };
        (count > 1).then(|| &heads[..count])
    })
}
