{# The label merge: how what a labels source says now joins all that it has said. Arguments are SQL. #}

{# The new labels, and as withdrawn those of `old` whose id their part no longer mentions, not even with a blank. #}
{% macro merged_labels(model_name, today, old=none) -%}
    select
        {{ model_name }} as model_name, part, line_number, prediction_id, true_label, labeled_at, predicted_on,
        {{ today }} as seen_on, instant, weight, false as is_withdrawn, cast(null as date) as shelved_with,
        sampling_probability
    from arriving_labels
    where true_label is not null
    {% if old %}
        union all
        select
            model_name, part, line_number, prediction_id, true_label, labeled_at, predicted_on,
            seen_on, instant, weight, true as is_withdrawn, shelved_with, sampling_probability
        from {{ old }} as old
        where not exists (
            select 1 from arriving_labels as new
            where
                new.part = old.part
                and new.prediction_id = old.prediction_id
                and new.predicted_on is not distinct from old.predicted_on
        )
    {% endif %}
{%- endmacro %}

{% macro relabelled_ids(old, new) -%}
    select prediction_id
    from (
        ({{ labels_in_order(new) }} except {{ labels_in_order(old) }})
        union all
        ({{ labels_in_order(old) }} except {{ labels_in_order(new) }})
    ) as changed
{%- endmacro %}

{# The order can decide between the labels for one id. #}
{% macro labels_in_order(labels) -%}
    (
        select
            part, prediction_id, true_label, labeled_at, predicted_on, weight, sampling_probability,
            row_number() over (partition by part, prediction_id, predicted_on order by line_number, true_label) as place
        from {{ labels }} as labels
    )
{%- endmacro %}

{#
    A label (`old`) that the source no longer holds gives way, for good, to one that it does hold for the same id.
    But a later label is not undone just because its file, which is still there, has moved on to the next batch.
#}
{% macro is_beaten(held, is_in_a_file) -%}
    exists (
        select 1 from {{ held }} as held
        where
            held.prediction_id = old.prediction_id
            and (old.predicted_on is null or held.predicted_on = old.predicted_on)
            and not ({{ is_in_a_file }} and coalesce(old.labeled_at > held.labeled_at, false))
    )
{%- endmacro %}

{# The labels whose ids are among some logged rows, each with the day that it applies to, if that is clear. #}
{% macro placed_labels(labels, logged) -%}
    (
        select
            labels.*,
            ids.first_day,
            ids.last_day,
            coalesce(labels.predicted_on, case when ids.first_day = ids.last_day then ids.first_day end) as day
        from {{ labels }} as labels
        inner join (
            select prediction_id, min(day) as first_day, max(day) as last_day from {{ logged }} group by prediction_id
        ) as ids on labels.prediction_id = ids.prediction_id
    )
{%- endmacro %}

{% macro shelved_labels(labels, logged) -%}
    select
        model_name, part, line_number, labels.prediction_id, true_label, labeled_at, predicted_on,
        seen_on, instant, weight, is_withdrawn, coalesce(predicted_on, homes.day) as shelved_with, sampling_probability
    from {{ labels }} as labels
    left join (select prediction_id, max(day) as day from {{ logged }} group by prediction_id) as homes
        on labels.prediction_id = homes.prediction_id
{%- endmacro %}
