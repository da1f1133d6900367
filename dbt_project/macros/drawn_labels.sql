{#
    Placed labels, each with its weight. A drawn row stands for itself and for the rows that were passed over, but not
    for those that have labels of their own by now. `is_waiting` says that the log gives a row none.
#}
{% macro drawn_labels(labels, logged, is_waiting) -%}
    (
        select
            labels.model_name, labels.day, labels.prediction_id, labels.true_label, labels.labeled_at, labels.instant,
            labels.part, labels.line_number,
            case
                when labels.sampling_probability is null then labels.weight
                else coalesce(labels.weight, own.weight) * (1 + (1 / labels.sampling_probability - 1) * days.share)
            end as weight
        from {{ labels }} as labels
        left join (
            select day, prediction_id, max(weight) as weight from {{ logged }} group by day, prediction_id
        ) as own on labels.day = own.day and labels.prediction_id = own.prediction_id
        left join (
            select
                day,
                case
                    when sum(others) = 0 then 1
                    else least(coalesce({{ ratio('sum(waiting)', 'sum(passed_over)') }}, 1), 1)
                end as share
            from (
                select
                    logged.day,
                    case when given.day is null and logged.is_waiting then 1 else 0 end as waiting,
                    case when given.chance is null and (given.day is not null or not logged.is_waiting) then 1 else 0 end
                        as others,
                    1 / given.chance - 1 as passed_over
                from (select day, prediction_id, {{ is_waiting }} as is_waiting from {{ logged }}) as logged
                left join (
                    select day, prediction_id, min(sampling_probability) as chance
                    from {{ labels }} as labels
                    group by day, prediction_id
                ) as given on logged.day = given.day and logged.prediction_id = given.prediction_id
            ) as kinds
            group by day
        ) as days on labels.day = days.day
    )
{%- endmacro %}
