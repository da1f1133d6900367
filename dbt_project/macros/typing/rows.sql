{# Which rows count. They have the columns predicted_at, weight and loss. #}

{% macro day_of_row(now) -%}
    case when predicted_at between timestamp '2000-01-01' and {{ now }} then cast(predicted_at as date) end
{%- endmacro %}

{# Why a row cannot count, or null. With no `now`, its time is not judged. NaN sorts above 1e150. #}
{% macro rejection(now=none) -%}
    case
        {% if now %}
            when predicted_at is null then 'unreadable time'
            when predicted_at < timestamp '2000-01-01' then 'time before 2000'
            when predicted_at > {{ now }} then 'time in the future'
        {% endif %}
        when weight is null then 'missing weight'
        when weight < 0 then 'negative weight'
        when weight > 1e150 then 'weight is not a finite number'
        when loss < 0 or loss > 1e150 then 'business loss is negative or not a finite number'
    end
{%- endmacro %}

{% macro tiered_loss(tiers) -%}
    {% if tiers %}
        case
            when loss is null then null
            {% for tier in tiers[:-1] %}
                when loss {{ '<=' if tier.below is none else '<' }} {{ as_double("'" ~ tier.bound ~ "'") }}
                    then {{ as_double("'" ~ tier.weight ~ "'") }}
            {% endfor %}
            else {{ as_double("'" ~ tiers[-1].weight ~ "'") }}
        end
    {% else %}
        loss
    {% endif %}
{%- endmacro %}
