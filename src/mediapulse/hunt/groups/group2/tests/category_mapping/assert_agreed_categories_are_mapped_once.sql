-- Each category that the editors agreed on is listed once, in one of their four groups.

with agreed as (

    select unnest([
        'politics', 'world', 'business', 'technology', 'science',
        'health', 'sport', 'culture', 'comedy', 'true crime'
    ]) as category

)

select agreed.category
from agreed
left join {{ ref('category_mapping') }} as mapped
    on
        agreed.category = mapped.category
        and mapped.category_group in ('current affairs', 'knowledge', 'lifestyle', 'entertainment')
group by agreed.category
having count(mapped.category) != 1
