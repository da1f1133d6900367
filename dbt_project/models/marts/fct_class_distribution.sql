{{ replaces('restated_days') }}

-- The predicted side counts unlabelled rows too, so it is there before any truth arrives.
with sides as (
    select
        counts.matrix_id,
        counts.class_id,
        sides.is_truth,
        {% for power in ['', '_squared'] %}
            case
                when sides.is_truth then counts.tp{{ power }} + counts.fn{{ power }}
                when matrices.labels_weigh then counts.predicted_rows + counts.unlabeled_rows
                else counts.tp{{ power }} + counts.fp{{ power }} + counts.unlabeled{{ power }}
            end as weight{{ power }},
        {% endfor %}
        case when sides.is_truth then counts.true_rows else counts.predicted_rows + counts.unlabeled_rows end
            as row_count
    from {{ ref('classwatch', 'kernel_class_counts') }} as counts
    inner join {{ ref('classwatch', 'kernel_matrices') }} as matrices on counts.matrix_id = matrices.matrix_id
    cross join {{ both_sides() }} as sides
),

lists as (
    select distinct class_list_id
    from {{ lookup('class_lists') }}
    where reference_share is not null
),

totals as (
    select
        matrix_id,
        is_truth,
        sum(weight) as weight,
        {{ ratio('sum(weight) * sum(weight)', 'sum(weight_squared)') }} as effective_rows
    from sides
    group by matrix_id, is_truth
)

select
    {{ slice_key('matrices') }},
    case when sides.is_truth then 'true' else 'predicted' end as side,
    classes.label,
    sides.row_count,
    {{ ratio('sides.weight', 'totals.weight') }} as live_share,
    case
        when lists.class_list_id is null then null
        when sides.is_truth then coalesce(listed.reference_share, 0)
        else coalesce(listed.reference_predicted_share, 0)
    end as reference_share,
    totals.effective_rows
from sides
inner join totals on sides.matrix_id = totals.matrix_id and sides.is_truth = totals.is_truth
inner join {{ ref('classwatch', 'kernel_matrices') }} as matrices on sides.matrix_id = matrices.matrix_id
inner join {{ lookup('classes') }} as classes on sides.class_id = classes.class_id
left join {{ lookup('class_lists') }} as listed
    on matrices.class_list_id = listed.class_list_id and sides.class_id = listed.class_id
left join lists on matrices.class_list_id = lists.class_list_id
where
    matrices.level = 0
    and totals.weight > 0
    and (sides.row_count > 0 or (matrices.is_pooled and listed.reference_share is not null))
