-- The kernel's cells for each window, which passes for one day. A labelled row is certain, so it has no variance.
create temp table window_doubts as
select
    window_id,
    series_id,
    predicted,
    sum(total) as total,
    sum(unlabeled) as unlabeled,
    sum(blind) as blind,
    sum(shared_by_rows) as shared_by_rows,
    sum(shared_by_classes) as shared_by_classes,
    sum(misses) as misses,
    sum(unbacked) as unbacked,
    -- The rows' own chance, and that of their hit rate, as a multiple of what as many plain rows would have.
    (sum(noise) + sum(slope) ** 2 / (sum(unlabeled) / sum(doubt) + sum(firmness)))
    / greatest(sum(hits) * (1 - sum(hits) / sum(unlabeled)), 1e-9) as inflation
from expected_doubts
inner join window_days using (slot)
group by all;

create temp table window_cells as
with pooled as (
    select
        window_id,
        series_id,
        truth,
        predicted,
        sum(weight) as weight,
        coalesce(sum(weight) filter (not is_labeled), 0) as expected,
        bool_or(is_labeled) as is_seen,
        sum(variance) as variance,
        sum(loss) as loss
    from expected_cells
    inner join window_days using (slot)
    group by all
)

select
    pooled.window_id,
    targets.target_id as series_id,
    targets.level,
    truth.node_id as truth,
    prediction.node_id as predicted,
    sum(pooled.weight) as weight,
    sum(pooled.expected * coalesce(own.inflation, 1) + pooled.variance) as weight_squared,
    bool_or(pooled.is_seen) as is_seen,
    sum(pooled.loss) as loss
from pooled
inner join targets on pooled.series_id = targets.series_id
left join (from window_doubts where unlabeled > 0 and predicted >= 0) as own
    on pooled.window_id = own.window_id and pooled.series_id = own.series_id and pooled.predicted = own.predicted
left join nodes as truth on pooled.truth = truth.class_id and targets.level = truth.level
left join nodes as prediction on pooled.predicted = prediction.class_id and targets.level = prediction.level
group by all;

-- A class that is neither predicted nor labelled would score 0 in the macro average, but only if it occurs. As many
-- are kept as are expected to occur, the likeliest first, and that one takes the misses of the rest.
create temp table unlikely as
with absent as (
    select window_id, series_id, truth, 1 - exp(-sum(weight)) as chance
    from window_cells as own
    where truth is not null and not exists (
        from window_cells as seen
        where seen.window_id = own.window_id and seen.series_id = own.series_id and seen.predicted = own.truth
    )
    group by all
    having not bool_or(is_seen)
)

select window_id, series_id, truth, if(sum(chance) over slice >= 0.5, first(truth) over ranked, null) as heir
from absent
inner join alphabet using (truth)
window slice as (partition by window_id, series_id), ranked as (slice order by round(chance, 9) desc, place)
qualify row_number() over ranked > round(sum(chance) over slice);

create temp table cells as
select
    series_id,
    window_id as day_number,
    true as is_labeled,
    if(unlikely.truth is null, window_cells.truth, heir) as true_class,
    predicted as predicted_class,
    1::bigint as row_count,
    weight,
    weight_squared,
    loss
from window_cells
left join unlikely using (window_id, series_id, truth);

create temp table row_totals as
select
    {{ model_name }} as model_name,
    target_id as series_id,
    window_id as day_number,
    {% for name in set_total_names() %}
        null::double as {{ name }},
    {% endfor %}
    sum(total) as weight,
    coalesce(sum(unlabeled * inflation) filter (unlabeled > 0), 0) as weight_squared,
    null::double as exact_weight,
    1 as row_count,
    0 as unlabeled_rows,
    1 - sum(unlabeled) / sum(total) as label_coverage,
    {% for name in ['shared_by_rows', 'shared_by_classes'] %}
        coalesce(sum({{ name }}) / nullif(sum(misses), 0), 0) as {{ name }},
    {% endfor %}
    sum(blind) / sum(total) as blind_share,
    sum(unbacked) / sum(total) as unbacked_share
from window_doubts
inner join targets using (series_id)
where level = 0
group by all;
