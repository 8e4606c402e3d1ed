use super::*;

const AT_ONCE: Duration = Duration::ZERO;
const SLICE: usize = 1 << 15;

/// Group 0 has four lanes, which pay from three jobs on. Group 1 has none.
fn planner() -> Planner {
    let lanes = |count, break_even| (GroupLanes { count, break_even }, OnceLock::new());
    Planner {
        workers: 2,
        groups: vec![lanes(4, 3), lanes(1, 1)],
        slice_bytes: SLICE,
        runs_on_caller: true,
        on_callers: OnCallers::SmallPieces,
    }
}

fn turn(groups: &[GroupView], other: Option<BulkLoad>, history: History) -> Turn {
    let loads = &[None, other];
    planner().next_turn(&Snapshot {
        groups,
        loads,
        history,
    })
}

/// With only group 0 in use.
fn plan(ready: usize, other_lanes: usize, uploading: usize, waited: Duration) -> Turn {
    let view = GroupView {
        ready,
        waited,
        uploading,
        ..GroupView::default()
    };
    let other = (other_lanes > 0).then_some(BulkLoad {
        group: 0,
        lanes: other_lanes,
    });
    turn(&[view], other, History::default())
}

fn fill(lanes: usize) -> Turn {
    Turn::Bulk { group: 0, lanes }
}

fn message(pending: usize, span: Span) -> Demand {
    Demand {
        width: 1,
        pending,
        span,
        next_piece: Some(pending),
    }
}

#[test]
fn a_stream_with_a_worker_to_itself_never_waits() {
    assert_eq!(plan(1, 0, 1, AT_ONCE), fill(1));
    assert_eq!(plan(2, 0, 2, AT_ONCE), fill(1));
    assert_eq!(plan(1, 1, 2, AT_ONCE), fill(1));
}

#[test]
fn one_worker_fills_before_the_next_starts() {
    assert_eq!(plan(1, 3, 4, SHORT_WAIT), Turn::Sleep);
    assert_eq!(plan(2, 2, 4, SHORT_WAIT), Turn::Sleep);
    assert_eq!(plan(5, 3, 8, AT_ONCE), fill(4));
    assert_eq!(plan(1, 4, 5, AT_ONCE), fill(1));
}

#[test]
fn only_streams_in_mid_upload_are_waited_for_and_not_for_long() {
    assert_eq!(plan(1, 0, 16, AT_ONCE), Turn::Linger(SHORT_WAIT));
    assert_eq!(plan(3, 0, 16, 3 * SHORT_WAIT), fill(3));
    assert_eq!(plan(3, 0, 0, AT_ONCE), fill(3));
}

#[test]
fn the_wait_goes_on_while_streams_keep_joining() {
    let next = |waited, joined_ago| {
        let view = GroupView {
            ready: 3,
            waited,
            joined_ago: Some(joined_ago),
            uploading: 16,
            ..GroupView::default()
        };
        turn(&[view], None, History::default())
    };
    assert_eq!(next(9 * SHORT_WAIT, AT_ONCE), Turn::Linger(3 * SHORT_WAIT));
    assert_eq!(next(9 * SHORT_WAIT, 3 * SHORT_WAIT), fill(3));
    assert_eq!(next(LONG_WAIT, AT_ONCE), fill(3));
}

#[test]
fn a_turn_is_long_only_in_full_lanes_that_keep_no_small_call_waiting() {
    assert_eq!(planner().turn_length(0, 4, false), UNHURRIED_SLICES * SLICE);
    assert_eq!(planner().turn_length(0, 3, false), SLICE);
    assert_eq!(planner().turn_length(0, 4, true), SLICE);
}

#[test]
fn too_few_jobs_spread_over_the_workers() {
    assert_eq!(plan(2, 0, 16, 2 * SHORT_WAIT), fill(1));
}

#[test]
fn classes_alternate_and_groups_rotate() {
    let busy = [0, 1].map(|group| GroupView {
        group,
        has_express: true,
        ready: 9,
        ..GroupView::default()
    });
    let mut history = History::default();
    let turns = [(); 6].map(|()| {
        let (class, group) = match turn(&busy, None, history) {
            Turn::Express { group, .. } => (QueueClass::Express, group),
            Turn::Bulk { group, .. } => (QueueClass::Bulk, group),
            other => panic!("{other:?}"),
        };
        history.record(class, group);
        (class == QueueClass::Express, group)
    });
    assert_eq!(
        turns,
        [
            (true, 0),
            (false, 0),
            (true, 1),
            (false, 1),
            (true, 0),
            (false, 0)
        ]
    );
}

#[test]
fn a_group_that_waits_for_company_holds_up_no_other() {
    let waiting = GroupView {
        ready: 2,
        uploading: 16,
        ..GroupView::default()
    };
    let serial = GroupView {
        group: 1,
        ready: 1,
        ..GroupView::default()
    };
    let next = turn(&[waiting, serial], None, History::default());
    assert_eq!(next, Turn::Bulk { group: 1, lanes: 1 });
}

#[test]
fn a_streams_fast_algorithm_waits_for_company_while_its_slow_one_is_busy() {
    let fast = GroupView {
        ready: 3,
        waited: 3 * SHORT_WAIT,
        uploading: 16,
        shares_data: true,
        ..GroupView::default()
    };
    let slow = Some(BulkLoad { group: 1, lanes: 1 });
    let next = |view, other| turn(&[view], other, History::default());
    assert_eq!(next(fast, slow), Turn::Linger(LONG_WAIT - 3 * SHORT_WAIT));
    assert_eq!(next(fast, None), fill(3));
    assert_eq!(
        next(
            GroupView {
                shares_data: false,
                ..fast
            },
            slow
        ),
        fill(3)
    );
}

#[test]
fn lanes_of_another_group_are_not_joined() {
    let view = GroupView {
        ready: 3,
        ..GroupView::default()
    };
    let other = Some(BulkLoad { group: 1, lanes: 1 });
    assert_eq!(turn(&[view], other, History::default()), fill(3));
}

#[test]
fn only_a_small_request_goes_first_and_not_a_small_part_of_a_large_one() {
    let class = |pending, span, task_count| planner().class(message(pending, span), task_count);
    assert_eq!(
        class(SLICE, Span::Whole, TaskCount::One),
        QueueClass::Express
    );
    assert_eq!(class(SLICE, Span::End, TaskCount::One), QueueClass::Express);
    assert_eq!(
        class(SLICE + 1, Span::Whole, TaskCount::One),
        QueueClass::Bulk
    );
    assert_eq!(class(128, Span::Middle, TaskCount::One), QueueClass::Bulk);
    assert_eq!(
        class(128, Span::Whole, TaskCount::Several),
        QueueClass::Bulk
    );
}

#[test]
fn a_bulk_turn_ends_with_its_slice_or_with_its_first_empty_lane() {
    let stride = |done: usize, pieces: &[usize]| {
        let demands = pieces.iter().map(|&len| message(len, Span::Middle));
        planner().next_stride(
            QueueClass::Bulk,
            Steps {
                tasks: 2,
                count: 1,
                bytes_left: SLICE - done,
            },
            demands,
        )
    };
    assert_eq!(stride(0, &[256, 9 * SLICE]), Some(256));
    assert_eq!(stride(256, &[SLICE, 9 * SLICE]), Some(SLICE - 256));
    assert_eq!(stride(SLICE, &[SLICE, SLICE]), None);
    assert_eq!(stride(256, &[SLICE]), None);
}

#[test]
fn a_bundle_is_one_turn_of_small_items() {
    let count = |sizes: &[usize]| planner().bundling(0).count(sizes.iter().copied());
    assert_eq!(count(&[0; 5000]), 4 * SLICE / 128);
    assert_eq!(count(&[1, 2, SLICE + 1, 3]), 2);
    assert_eq!(count(&[SLICE + 1, 3]), 1);
}

fn owed(ready_behind: usize) -> GroupView {
    GroupView {
        ready: 64 + ready_behind,
        ready_behind,
        ..GroupView::default()
    }
}

#[test]
fn a_tenant_that_is_behind_runs_alone_unless_it_has_enough_for_the_lanes() {
    let plan = |ready| turn(&[owed(ready)], None, History::default());
    assert_eq!([0, 1, 2, 3].map(plan), [fill(4), fill(1), fill(1), fill(4)]);
}

#[test]
fn other_groups_and_small_requests_wait_only_for_a_tenant_that_is_behind() {
    let mut history = History::default();
    history.record(QueueClass::Bulk, 0);
    let other = |has_express_behind| GroupView {
        group: 1,
        ready: 9,
        has_express: true,
        has_express_behind,
        ..GroupView::default()
    };
    let express = Turn::Express {
        group: 1,
        bytes: SLICE,
    };
    assert_eq!(turn(&[owed(1), other(false)], None, history), fill(1));
    assert_eq!(turn(&[owed(0), other(false)], None, history), express);
    assert_eq!(turn(&[owed(1), other(true)], None, history), express);
}
