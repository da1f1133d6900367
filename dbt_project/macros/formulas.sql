{# The one division: undefined is null, never NaN. #}
{% macro ratio(numerator, denominator) -%}
    ({{ as_double(numerator) }} / nullif({{ denominator }}, 0))
{%- endmacro %}

{% macro precision_of(tp, fp) -%}
    {{ ratio(tp, tp ~ ' + ' ~ fp) }}
{%- endmacro %}

{% macro recall_of(tp, fn) -%}
    {{ ratio(tp, tp ~ ' + ' ~ fn) }}
{%- endmacro %}

{% macro f1_of(tp, fp, fn) -%}
    {{ ratio('2 * ' ~ tp, '2 * ' ~ tp ~ ' + ' ~ fp ~ ' + ' ~ fn) }}
{%- endmacro %}

{# A null value is left out, and so is its weight. #}
{% macro weighted_mean(value, weight) -%}
    {{ ratio(
        'sum(' ~ weight ~ ' * ' ~ value ~ ')',
        'sum(case when ' ~ value ~ ' is not null then ' ~ weight ~ ' end)'
    ) }}
{%- endmacro %}

{# One end (sign is '-' or '+') of Wilson's 95% interval for a share of n rows. #}
{% macro wilson(share, n, sign) -%}
    {%- set z = 1.959963984540054 -%}
    {%- set bound -%}
        ({{ share }} * {{ n }} + {{ z * z / 2 }}e0 {{ sign }} {{ z }}e0
        * sqrt(abs({{ share }} * (1 - {{ share }})) * {{ n }} + {{ z * z / 4 }}e0)) / ({{ n }} + {{ z * z }}e0)
    {%- endset -%}
    (case
        when {{ share }} {{ '<= 0' if sign == '-' else '>= 1' }} then {{ share }}
        else {{ bound }}
    end)
{%- endmacro %}

{# The same for an F1, which is 2J / (1 + J) of the share J = tp / (tp + fp + fn). #}
{% macro f1_bound(jaccard, n, sign) -%}
    (2 - 2 / (1 + {{ wilson(jaccard, n, sign) }}))
{%- endmacro %}

{# Under this many true rows, a class's scores and the intervals over it are shaky. #}
{% macro low_support() -%}
    10
{%- endmacro %}

{# The number of rows for which a plain share would have this variance. The small terms keep a width at 0 and 1. #}
{% macro rows_for_variance(share, variance, nominal_rows) -%}
    {{ ratio(
        'abs(' ~ share ~ ' * (1 - ' ~ share ~ ')) + 1 / ' ~ nominal_rows,
        'abs(' ~ variance ~ ') + 1 / (' ~ nominal_rows ~ ' * ' ~ nominal_rows ~ ')'
    ) }}
{%- endmacro %}
