-- What was estimated for a day so many days after the last labels, and what its own labels then showed.
create temp table record as
select
    tests.day_number,
    tests.days_ahead,
    guess.figure,
    guess.average,
    guess.f1,
    guess.variance,
    truth.f1 as labeled_f1,
    truth.label_coverage,
    guess.f1 - truth.f1 as error
from tests
inner join figures as guess on tests.guess_id = guess.window_id and guess.is_pooled
inner join figures as truth on tests.truth_id = truth.window_id and truth.is_pooled and guess.figure = truth.figure
where guess.unbacked_share <= {{ most_unbacked }} and guess.f1 + truth.f1 is not null;

-- The errors of so many days in a row, in the part of the record that was known on a day.
create temp table past_errors as
with runs as (
    select
        needs.*,
        record.figure,
        record.variance,
        record.label_coverage,
        record.day_number > needs.last_known - 3 as is_recent,
        avg(record.error) over run as error,
        count(*) over run as run_days
    from needs
    inner join record
        on needs.days_ahead = record.days_ahead and record.day_number between needs.first_known and needs.last_known
    where needs.is_shown = 1 or record.average is not null
    window run as (partition by need_id, figure order by day_number rows blind_days - 1 preceding)
),

sums as (
    select
        need_id,
        figure,
        count(*) as tested_days,
        avg(variance) / any_value(blind_days) as chance,
        avg(error * error * run_days) / any_value(blind_days) as usual,
        coalesce(max(error * error) filter (is_recent), 0) as latest,
        -- A recent error that is out of line with the others is taken for the size of those to come.
        if(latest > 6 * usual, latest, usual) as found,
        -- A sample's own estimate leans on the same history, and so understates the errors.
        if(min(label_coverage) > 0.8, {{ least_share }}, 1) as least_share,
        greatest(count(*) / sqrt(any_value(blind_days)), 3) as freedom
    from runs
    group by all
)

select
    need_id,
    figure,
    tested_days,
    greatest(found - chance, 0) as drift,
    least(greatest(coalesce(found / nullif(chance, 0), 1), least_share), 1) as scale,
    -- Student's t at 97.5%, by Cornish and Fisher.
    1.96 + 2.372 / freedom + 2.823 / freedom ** 2 + 2.556 / freedom ** 3 as reach
from sums
where tested_days >= {{ fewest_tests }};

-- Where some rows have neither a label nor a sample to speak for them, there is no interval without a record.
create temp table estimates as
with sized as (
    select
        figures.*,
        windows_asked.* exclude (window_id),
        tested_days,
        reach * sqrt(drift) * blind_share as drift_margin,
        if(blind_share = 0, 1.96 * sqrt(variance), reach * sqrt(scale * variance + drift * blind_share ** 2)) as margin
    from figures
    inner join windows_asked using (window_id)
    left join past_errors using (need_id, figure)
)

select
    * exclude (variance),
    case when margin is not null then greatest(f1 - margin, 0) end as f1_lower,
    case when margin is not null then least(f1 + margin, 1) end as f1_upper
from sized
where f1 is not null;
