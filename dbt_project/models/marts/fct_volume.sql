with scored as (
    select
        model_name,
        day,
        cast(sum(row_count) as bigint) as rows_evaluated,
        cast(sum(unlabeled_rows) as bigint) as rows_unlabeled
    from {{ ref('classwatch', 'row_totals') }}
    where counts_in_volume
    group by model_name, day
),

-- A quarantined day's rows are all held back, whatever cells an earlier delivery left.
days as (
    select
        volumes.*,
        coalesce(scored.rows_evaluated, 0) as rows_evaluated,
        coalesce(scored.rows_unlabeled, 0) as rows_unlabeled
    from {{ lookup('day_volumes') }} as volumes
    left join scored
        on
            volumes.model_name = scored.model_name
            and volumes.day = scored.day
            and volumes.status <> 'quarantined'
)

select
    model_name,
    day,
    rows_read,
    rows_evaluated,
    rows_unlabeled,
    rows_duplicate,
    case when status = 'quarantined' then rows_read - rows_duplicate else rows_rejected end as rows_rejected,
    {{ ratio('rows_evaluated', 'rows_evaluated + rows_unlabeled') }} as label_coverage,
    status,
    note,
    coalesce(is_immature, false) as is_provisional
from days
