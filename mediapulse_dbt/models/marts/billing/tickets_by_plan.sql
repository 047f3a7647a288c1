with tickets as (

    select * from {{ ref('stg_billing__tickets') }}

),

subscribers as (

    select * from {{ ref('stg_billing__subscribers') }}

)

select
    coalesce(subscribers.plan, 'unknown') as plan,
    count(*) as tickets
from tickets
left join subscribers on lower(trim(tickets.email)) = lower(trim(subscribers.email))
group by subscribers.plan
