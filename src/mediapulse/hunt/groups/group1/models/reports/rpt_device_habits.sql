with viewers as (

    select * from {{ ref('minutes_by_device') }}

)

select
    case
        when tv_minutes = 0 then 'never watch on TV'
        when mobile_minutes = 0 then 'watch on TV but never on a phone'
        else 'watch on both TV and phone'
    end as habit,
    count(*) as users,
    round(sum(tv_minutes), 2) as minutes_on_tv
from viewers
group by habit
