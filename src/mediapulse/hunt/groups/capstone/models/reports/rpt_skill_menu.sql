with skills as (

    select * from {{ ref('stats_by_skill') }}

)

select
    case when skill >= 'n' then 'N to Z' else 'A to M' end as menu_section,
    count(*) as skills
from skills
group by menu_section
